// What leaves a loop, and what stays in it.
// RUN: %clang -fpass-plugin=%plugin -O2 -g -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='7703: .quad' --implicit-check-not='call void @__racewindow_loop'
void unknown(void);
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

// CHECK-LABEL: define {{.*}} @ascending(
// CHECK: call void @__racewindow_loop_read
long ascending(long *P, long N) {
  long Sum = 0;
  ROLLED for (long I = 0; I < N; ++I) Sum += P[I];
  return Sum;
}

// The write stands for the read of the same bytes.
// CHECK-LABEL: define {{.*}} @descending(
// CHECK: call void @__racewindow_loop_write
void descending(long *P, long N) {
  ROLLED for (long I = N; I > 0; --I) P[I] *= 3;
}

// CHECK-LABEL: define {{.*}} @vectorized(
// CHECK: call void @__racewindow_loop_write(ptr %0, i64 16384)
// CHECK: store <4 x i32>
void vectorized(int *P) {
  for (int I = 0; I < 4096; ++I)
    P[I] += I;
}

// CHECK-LABEL: define {{.*}} @small(
// CHECK: 7703: .quad{{.*}}.byte 0,40,1,0
// CHECK: phi
void small(int *P) { ROLLED for (int I = 0; I < 10; ++I) P[I] += I; }

// CHECK-LABEL: define {{.*}} @gaps(
// CHECK: phi
// CHECK: 7703: .quad{{.*}}.byte 0,8,1,0
void gaps(long *P, long N) { ROLLED for (long I = 0; I < N; ++I) P[2 * I] = I; }

// CHECK-LABEL: define {{.*}} @search(
// CHECK: phi
// CHECK: 7703: .quad{{.*}}.byte 0,8,0,0
long search(long *P, long N) {
  ROLLED for (long I = 0; I < N; ++I) if (P[I] == 7) return I;
  return -1;
}

// CHECK-LABEL: define {{.*}} @synchronizes(
// CHECK: phi
// CHECK: 7703: .quad{{.*}}.byte 0,8,1,0
void synchronizes(long *P, long N) {
  ROLLED for (long I = 0; I < N; ++I) {
    P[I] = I;
    unknown();
  }
}

// CHECK-LABEL: define {{.*}} @fixed(
// CHECK-DAG: 7703: .quad{{.*}}.byte 0,8,1,0
// CHECK-DAG: call void @__racewindow_loop_read
// CHECK: phi
void fixed(long *Total, char *P, long N) {
  ROLLED for (long I = 0; I < N; ++I) *Total += P[I];
}

// CHECK-LABEL: define {{.*}} @sometimes(
// CHECK: call void @__racewindow_loop_read
// CHECK: phi
// CHECK: 7703: .quad{{.*}}.byte 0,8,1,0
void sometimes(long *Count, char *P, long N) {
  ROLLED for (long I = 0; I < N; ++I) if (P[I])++ *Count;
}
