; Which accesses share a check. A member reads ".byte offset,size,write,0", and a
; site of several members has one address operand.
; RUN: %opt -load-pass-plugin=%plugin -passes=racewindow,verify -S %s \
; RUN:   | FileCheck %s --implicit-check-not='7703: .quad'
; RUN: env RACEWINDOW_ALL_ACCESSES=1 %opt -load-pass-plugin=%plugin -passes=racewindow -S %s \
; RUN:   | FileCheck %s --check-prefix=ALL
target triple = "x86_64-unknown-linux-gnu"

declare void @unknown()
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; CHECK-LABEL: define void @neighbours_share_a_site(
; CHECK: 7703: .quad{{.*}}.byte 8,4,0,0{{.*}}.byte 0,2,1,0
; ALL-LABEL: define void @neighbours_share_a_site(
; ALL: .byte 0,4,0,0\0A.popsection
; ALL: .byte 0,2,1,0\0A.popsection
define void @neighbours_share_a_site(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 8
  %v = load i32, ptr %a
  store i16 0, ptr %p
  ret void
}

; CHECK-LABEL: define void @a_site_spans_255_bytes_at_most(
; CHECK: 7703: .quad{{.*}}.byte 0,1,1,0{{.*}}.byte 254,1,1,0\0A.popsection
; CHECK: 7703: .quad{{.*}}.byte 0,1,1,0\0A.popsection
define void @a_site_spans_255_bytes_at_most(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 254
  %b = getelementptr i8, ptr %p, i64 255
  store i8 0, ptr %p
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

; CHECK-LABEL: define void @a_site_reaches_past_a_branch(
; CHECK: 7703: .quad{{.*}}.byte 0,4,1,0{{.*}}.byte 4,4,1,0\0A.popsection
; CHECK: then:
; CHECK: 7703: .quad{{.*}}.byte 0,4,1,0\0A.popsection
define void @a_site_reaches_past_a_branch(ptr %p, i1 %c) {
  store i32 0, ptr %p
  br i1 %c, label %then, label %done
then:
  %a = getelementptr i8, ptr %p, i64 8
  store i32 0, ptr %a
  br label %done
done:
  %b = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %b
  ret void
}

; CHECK-LABEL: define void @quiet(
define void @quiet() {
  ret void
}

; CHECK-LABEL: define void @a_check_lasts_until_a_barrier(
; CHECK: 7703: .quad{{.*}}.byte 0,8,1,0\0A.popsection
; CHECK: call void @unknown()
; CHECK: 7703: .quad{{.*}}.byte 0,4,0,0\0A.popsection
define void @a_check_lasts_until_a_barrier(ptr %p) {
  store i64 0, ptr %p
  call void @quiet()
  %covered = load i32, ptr %p
  call void @unknown()
  %again = load i32, ptr %p
  ret void
}

; CHECK-LABEL: define void @volatile_stays_apart(
; CHECK-COUNT-2: 7703: .quad
define void @volatile_stays_apart(ptr %p) {
  store volatile i32 0, ptr %p
  store volatile i32 0, ptr %p
  ret void
}

; CHECK-LABEL: define void @any_size(
; CHECK: 7703: .quad{{.*}}.byte 0,3,1,0
; CHECK: 7703: .quad{{.*}}.byte 0,10,1,0
; CHECK: call void @__racewindow_write(ptr %r, i64 256)
define void @any_size(ptr %p, ptr %q, ptr %r) {
  store i24 0, ptr %p, align 1
  store x86_fp80 zeroinitializer, ptr %q
  store <64 x i32> zeroinitializer, ptr %r
  ret void
}

; CHECK-LABEL: define void @copies(
; CHECK: 7703: .quad{{.*}}.byte 0,24,0,0
; CHECK: 7703: .quad{{.*}}.byte 0,24,1,0
; CHECK: call void @llvm.memcpy.inline
; CHECK: call void @__racewindow_read(ptr %q, i64 256)
; CHECK-NEXT: call void @llvm.memcpy.inline
; CHECK: call ptr @__racewindow_memcpy(ptr %p, ptr %q, i64 %n)
define void @copies(ptr %p, ptr %q, i64 %n) {
  %slot = alloca [256 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 24, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %q, i64 256, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret void
}

@table = constant i32 1
@own = internal thread_local global i32 0
@shared = global ptr null
declare ptr @llvm.threadlocal.address.p0(ptr)

; CHECK-LABEL: define internal void @gets_only_private(
define internal void @gets_only_private(ptr nocapture %p) {
  store i32 0, ptr %p
  ret void
}

; CHECK-LABEL: define void @private_memory_has_no_check(
define void @private_memory_has_no_check(ptr byval(i32) %copy) {
  %slot = alloca i32
  %v = load i32, ptr @table
  store i32 %v, ptr %slot
  store i32 %v, ptr %copy
  %local = call ptr @llvm.threadlocal.address.p0(ptr @own)
  store i32 %v, ptr %local
  call void @gets_only_private(ptr %slot)
  ret void
}

; CHECK-LABEL: define void @an_escaped_slot_has_one(
; CHECK: 7703: .quad{{.*}}elementtype(i8) @shared
; CHECK: 7703: .quad{{.*}}elementtype(i8) %slot
define void @an_escaped_slot_has_one() {
  %slot = alloca i32
  store ptr %slot, ptr @shared
  store i32 0, ptr %slot
  ret void
}

; CHECK-LABEL: define void @passing_by_value_reads(
; CHECK: 7703: .quad{{.*}}.byte 0,4,0,0
define void @passing_by_value_reads(ptr %p) {
  call void @private_memory_has_no_check(ptr byval(i32) %p)
  ret void
}

; CHECK-LABEL: define ptr @vtables(
; CHECK: call void @__racewindow_vptr_write(ptr %p, ptr %table)
; CHECK: 7703: .quad{{.*}}elementtype(i8) %q
define ptr @vtables(ptr %p, ptr %q, ptr %table) {
  store ptr %table, ptr %p, !tbaa !0
  %vptr = load ptr, ptr %q, !tbaa !0
  %method = load ptr, ptr %vptr
  ret ptr %method
}

; CHECK-LABEL: define <2 x i32> @unused_lanes_are_not_claimed(
; CHECK: 7703: .quad{{.*}}.byte 0,4,0,0{{.*}}.byte 8,4,0,0\0A.popsection
define <2 x i32> @unused_lanes_are_not_claimed(ptr %p) {
  %all = load <4 x i32>, ptr %p
  %even = shufflevector <4 x i32> %all, <4 x i32> poison, <2 x i32> <i32 0, i32 2>
  ret <2 x i32> %even
}

!0 = !{!1, !1, i64 0}
!1 = !{!"vtable pointer", !2, i64 0}
!2 = !{!"Simple C++ TBAA"}
