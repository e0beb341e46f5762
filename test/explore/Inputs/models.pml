/* The locks and philosophers of proofs.c and livelock.c, chosen by a macro. */
byte inside;
bool taken[3];

inline critical() { inside++; assert(inside == 1); inside-- }
inline lock(fork) { atomic { !taken[fork] -> taken[fork] = true } }

#if defined(peterson) || defined(flag_lock)
bool wants[2];
byte turn;

active [2] proctype contender() {
  do
#ifdef peterson
  :: wants[_pid] = true; turn = 1 - _pid; (!wants[1 - _pid] || turn == _pid);
#else
  :: !wants[1 - _pid]; wants[_pid] = true;
#endif
     critical(); wants[_pid] = false
  od
}

#elif defined(greedy_forks) || defined(ordered_forks)
active [3] proctype philosopher() {
  byte first = _pid, second = (_pid + 1) % 3;
#ifdef ordered_forks
  if :: _pid == 2 -> first = 0; second = 2 :: else fi;
#endif
  do
  :: lock(first); lock(second); critical(); taken[second] = false; taken[first] = false
  od
}

#elif defined(retry)
active [2] proctype philosopher() {
  bool has_both;
  do
  :: lock(_pid);
     atomic { has_both = !taken[1 - _pid]; taken[1 - _pid] = true };
     if :: has_both -> break :: else -> taken[_pid] = false fi
  od;
  taken[0] = false; taken[1] = false
}
#endif
