#!/bin/bash
# spin.sh RACEWINDOW PROGRAM SCENARIO: prints the verdicts of SPIN and of the exhaustive search.
set -eu
racewindow=$1 program=$2 scenario=$3

spin "-D$scenario" -a "$(dirname "$0")/models.pml" > /dev/null
if [ "$scenario" = retry ]; then
  cc -w -DNP pan.c -o pan && ./pan -l -f > spin.log
else
  cc -w -DSAFETY pan.c -o pan && ./pan -w16 > spin.log
fi
case $(grep -m1 -E '^pan:1:|errors: 0' spin.log) in
  *'assertion violated'*) theirs='mutual exclusion violation' ;;
  *'invalid end state'*) theirs=deadlock ;;
  *'non-progress cycle'*) theirs=livelock ;;
  *'errors: 0'*) theirs=verified ;;
esac

ours=$("$racewindow" explore --strategy exhaustive --no-shrink --schedules 5000 -- \
  "$program" "$scenario" 2>&1 |
  sed -nE 's/^SUMMARY: RaceWindow: ([a-z ]+) .* in .*/\1/p; s/^explore: (verified).*/\1/p')
echo "$scenario: SPIN: $theirs; RaceWindow: $ours"
