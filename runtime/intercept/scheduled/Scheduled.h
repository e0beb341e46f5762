// What interceptors call under the scheduler, in place of a real call that may
// block. Each is called only if isScheduled(), outside a RuntimeScope. Those
// that return an int return an error number.
#ifndef RACEWINDOW_INTERCEPT_SCHEDULED_SCHEDULED_H
#define RACEWINDOW_INTERCEPT_SCHEDULED_SCHEDULED_H

#include "intercept/Call.h"
#include "intercept/sync/Locks.h"
#include "schedule/Scheduler.h"

#include <pthread.h>

namespace racewindow {
struct SystemThread;
} // namespace racewindow

namespace racewindow::scheduled {

/// The scheduling point before a call that never waits.
[[gnu::cold]] void point(StepKind Kind, const volatile void *Object, Pc Caller);

[[gnu::cold]] int lock(void *Lock, LockKind Kind, Deadline Until, Pc Caller);

/// The first comes before the detector sees the mutex unlocked.
void startConditionWait(void *Condition, void *Mutex, Pc Caller);
int finishConditionWait(void *Condition, void *Mutex, Deadline Until,
                        Pc Caller);
void notify(void *Condition, bool All, Pc Caller);

int takeSemaphore(void *Semaphore, Deadline Until, Pc Caller);

/// The point before an operation that libatomic carries out.
void operateOnLargeAtomic(const void *Object, size_t Size, bool IsLoad,
                          Pc Caller);

/// Follows a Wait step. Returns what pthread_barrier_wait does.
int passBarrier(void *Barrier, unsigned Count, Pc Caller);

/// Returns once \p Word has none of the bits of \p Running.
void awaitInitialization(const uint32_t *Word, uint32_t Running, Pc Caller);

/// Returns what the system call does.
long futex(uint32_t *Word, long Operation, long Value, long Timeout,
           long OtherWord, long OtherValue, Pc Caller);

/// Around the real pthread_create, which follows a Create step.
void announce(SystemThread &New);
void finishCreation(SystemThread &New, const pthread_t *Handle);

/// Calls the program's routine on the new thread.
void *runRoutine(SystemThread &Self);

/// With 0, the real call will not block.
int awaitThread(pthread_t Handle, Deadline Until, Pc Caller);

/// Models that run before those of the detector.
void signalProcess(Call &C);
void signalThread(Call &C, pthread_t Handle);
enum class SignalWait : uint8_t { IntoArgument, WithInfo, Timed };
void awaitSignal(Call &C, SignalWait Form);

/// How the arguments after a call's descriptor give its data.
enum class Data : uint8_t { Otherwise, Buffer, Vector, Message };

/// Each may run or answer the call. \p Flags are those of recv and send.
void takeInput(Call &C, int Descriptor, int Flags, Data Form);
bool awaitRoom(Call &C, int Descriptor, int Flags, Data Form);
void giveOutput(Call &C, int Descriptor, int Flags, Data Form);
void close(Call &C, int Descriptor);
void refillStream(Call &C, int Descriptor);

/// How a call that waits for descriptors takes its timeout.
enum class Timeout : uint8_t { Milliseconds, Timeval, Timespec };
enum class Multiplexer : uint8_t { Poll, Select, Epoll };
void awaitDescriptors(Call &C, Multiplexer Kind, Timeout Form, bool TakesMask);

template <SignalWait Form> void awaitsSignal(Call &C) {
  if (isScheduled())
    awaitSignal(C, Form);
}

template <Multiplexer Kind, Timeout Form, bool TakesMask = false>
void multiplexes(Call &C) {
  if (isScheduled())
    awaitDescriptors(C, Kind, Form, TakesMask);
}

/// Applies a model under the scheduler alone.
template <auto Model> void ifScheduled(Call &C) {
  if (isScheduled())
    C.apply(Model);
}

} // namespace racewindow::scheduled

#endif
