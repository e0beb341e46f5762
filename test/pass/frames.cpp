// The call depth, which the recorder prints first, is right however control
// arrives.
// RUN: %clangxx -std=c++20 -I%S/../../runtime -c %S/Inputs/recorder.cpp -o %t.o
// DEFINE: %{build} = %clangxx -std=c++20 -fpass-plugin=%plugin %s %t.o -o %t
// RUN: %{build} -O0 && %t | FileCheck %s
// RUN: %{build} -O2 && %t | FileCheck %s
// RUN: %if ld.lld %{ %{build} -O2 -flto=thin -fuse-ld=lld && %t | FileCheck %s %}
#include <coroutine>
#include <csetjmp>

extern "C" void barrier();
#define OPAQUE [[gnu::noinline]]

static jmp_buf Target;

OPAQUE static void descend(int Levels, bool Throws) {
  if (Levels == 0 && Throws)
    throw 1;
  if (Levels == 0)
    longjmp(Target, 1); // NOLINT(modernize-avoid-setjmp-longjmp)
  descend(Levels - 1, Throws);
  barrier();
}

OPAQUE static void tailCallee() { barrier(); }
OPAQUE static void tailCaller() {
  barrier();
  [[clang::musttail]] return tailCallee();
}

[[gnu::naked]] static void naked() { asm("jmp barrier"); }

// NOLINTBEGIN(readability-identifier-naming)
struct Task {
  struct promise_type {
    Task get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> Handle;
};
// NOLINTEND(readability-identifier-naming)

OPAQUE static Task coroutine() {
  barrier();
  co_await std::suspend_always();
  barrier();
}

OPAQUE static void resume(void *Frame) { __builtin_coro_resume(Frame); }
OPAQUE static void resumeDeeper(void *Frame) { resume(Frame); }

// The loader calls the resolver before there is any thread-local storage.
static volatile int Choice;
OPAQUE static int readChoice() { return Choice; }
extern "C" auto resolve() { return readChoice() ? nullptr : tailCallee; }
[[gnu::ifunc("resolve")]] void indirect();

int main() {
  try {
    descend(3, true);
  } catch (int) {
    barrier(); // CHECK: {{^}}1 .
  }
  if (!setjmp(Target)) // NOLINT(modernize-avoid-setjmp-longjmp)
    descend(3, false);
  barrier();    // CHECK-NEXT: {{^}}1 .
  tailCaller(); // CHECK-NEXT: {{^}}2 .
                // CHECK-NEXT: {{^}}2 .
  naked();      // CHECK-NEXT: {{^}}1 .
  indirect();   // CHECK-NEXT: {{^}}2 .
  void *Frame = coroutine().Handle.address();
  resume(Frame);       // CHECK-NEXT: {{^}}3 .
  resumeDeeper(Frame); // CHECK-NEXT: {{^}}4 .
  barrier();           // CHECK-NEXT: {{^}}1 .
}
