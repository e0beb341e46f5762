; A site ends with its member's offset, size, kind and atomicity, then the size,
; order, failure order and operation.
; RUN: %opt -load-pass-plugin=%plugin -passes=racewindow,racewindow,verify -S %s | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

; CHECK: [[LOAD:@racewindow.sites]] = {{.*}}\00\04\00\01\04\02\00\00\00\00\00\00"
; CHECK: [[STORE:@[^ ]+]] = {{.*}}\00\01\01\01\01\03\00\00\00\00\00\00"
; CHECK: [[UPDATE:@[^ ]+]] = {{.*}}\00\08\01\01\08\05\00\02\00\00\00\00"
; CHECK: [[EXCHANGE:@[^ ]+]] = {{.*}}\00\02\01\01\02\04\02\00\00\00\00\00"
; CHECK: [[WIDE:@[^ ]+]] = {{.*}}\00\10\00\01\10\00\00\00\00\00\00\00"
; CHECK: [[FIRST:@[^ ]+]] = {{.*}}\00\08\00\01\08\00\00\00\00\00\00\00"
; CHECK: [[RETRY:@[^ ]+]] = {{.*}}\00\08\01\01\08\03\00\00\00\00\00\00"

; CHECK-LABEL: define void @each_kind(
; CHECK: call i64 @__racewindow_atomic_load(ptr %p, ptr [[LOAD]])
; CHECK: call void @__racewindow_atomic_store(ptr %p, ptr [[STORE]], i64 255)
; CHECK: call i64 @__racewindow_atomic_update(ptr %p, ptr [[UPDATE]], i64 1)
; CHECK: call i64 @__racewindow_atomic_compare_exchange(ptr %p, ptr [[EXCHANGE]], i64 1, i64 2)
; CHECK: call i128 @__racewindow_wide_load(ptr %p, ptr [[WIDE]])
; CHECK: call void @__racewindow_fence(i32 3)
; CHECK-NEXT: fence syncscope("singlethread") seq_cst
define void @each_kind(ptr %p) {
  %a = load atomic float, ptr %p acquire, align 4
  store atomic i8 -1, ptr %p release, align 1
  %b = atomicrmw sub ptr %p, i64 1 seq_cst
  %c = cmpxchg weak ptr %p, i16 1, i16 2 acq_rel acquire
  %d = load atomic i128, ptr %p monotonic, align 16
  fence release
  fence syncscope("singlethread") seq_cst
  ret void
}

; CHECK-LABEL: define double @other_updates_retry(
; CHECK: call i64 @__racewindow_atomic_load(ptr %p, ptr [[FIRST]])
; CHECK: fadd double
; CHECK: call i64 @__racewindow_atomic_compare_exchange(ptr %p, ptr [[RETRY]],
; CHECK: icmp eq i64
define double @other_updates_retry(ptr %p) {
  %old = atomicrmw fadd ptr %p, double 1.0 release
  ret double %old
}

; CHECK-LABEL: define void @locked_assembly(
; CHECK: call void @__racewindow_before_locked_asm(ptr %p, i64 4)
; CHECK-NEXT: asm sideeffect "lock; incl $0"
; CHECK-NEXT: call void @__racewindow_after_locked_asm(ptr %p, i64 4)
; CHECK-NEXT: call void @__racewindow_before_locked_asm(ptr %q, i64 8)
; CHECK-NEXT: asm sideeffect "xchgq $0, ($1)"
; CHECK-NEXT: call void @__racewindow_after_locked_asm(ptr %q, i64 8)
; CHECK-NEXT: asm sideeffect "unlock: incl $0"
; CHECK-NEXT: asm sideeffect "lock; addl $$0, (%rsp)"
define void @locked_assembly(ptr %p, ptr %q) {
  call void asm sideeffect "lock; incl $0", "=*m"(ptr elementtype(i32) %p)
  %old = call i64 asm sideeffect "xchgq $0, ($1)", "=r,r,0"(ptr %q, i64 1)
  call void asm sideeffect "unlock: incl $0", "=*m"(ptr elementtype(i32) %p)
  call void asm sideeffect "lock; addl $$0, (%rsp)", "=*m"(ptr elementtype(i32) %p)
  ret void
}

; The second run of the pass left the module alone.
; CHECK: define linkonce_odr hidden void @__racewindow_read_stub()
; CHECK-NEXT: call void asm
; CHECK-NEXT: unreachable
