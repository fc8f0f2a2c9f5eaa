; The checks on memory, stacks and calls. Quickly compiled code calls them; hot code inlines them.

@bases = private constant [$REACH_COUNT x i64] [$REACH_BASES]
@forbidden = private constant [$REACH_COUNT x i64] [$REACH_FORBIDDEN]

; The host address for an access, which is one word as abi.py describes it.
define ptr @locate(i64 %offset, i64 %access, ptr %call) alwaysinline nounwind {
  %size = and i64 %access, 255
  %shifted = lshr i64 %access, 8
  %reach = and i64 %shifted, 7
  %forbidden.at = getelementptr i64, ptr @forbidden, i64 %reach
  %high = load i64, ptr %forbidden.at
  %low = sub i64 %size, 1
  %mask = or i64 %high, %low
  %stray = and i64 %offset, %mask
  %plausible = icmp eq i64 %stray, 0
  br i1 %plausible, label %bound, label %wild
bound:
  %base.at = getelementptr i64, ptr @bases, i64 %reach
  %base = load i64, ptr %base.at
  %address = add i64 %offset, %base
  %windowed = icmp ne i64 %base, 0
  %key = select i1 %windowed, i64 %base, i64 %offset
  %slot = lshr i64 %key, $SLOT_BITS
  %flag = and i64 %access, $WRITE
  %writes = icmp ne i64 %flag, 0
  %table = select i1 %writes, i64 $SLOTS, i64 0
  %row = getelementptr i64, ptr $TABLES, i64 %slot
  %end.at = getelementptr i64, ptr %row, i64 %table
  %end = load i64, ptr %end.at, !tbaa !2
  %overhang = and i64 %access, $MAY_OVERHANG
  %whole = icmp eq i64 %overhang, 0
  %needed = select i1 %whole, i64 %size, i64 1
  %last = add i64 %address, %needed
  %inside = icmp ule i64 %last, %end
  br i1 %inside, label %good, label %wild
good:
  %delta.at = getelementptr [$SLOTS x i64], ptr %row, i64 2
  %delta = load ptr, ptr %delta.at, !tbaa !2
  %host = getelementptr i8, ptr %delta, i64 %address
  ret ptr %host
wild:
  %site = lshr i64 %access, 16
  call i64 @stop(i64 $STATE_WILD_ACCESS, i64 %offset, i64 %access, i64 %site, ptr %call) cold
  unreachable
}

; Local memory is a stack that grows upwards, and whose top is the end of its window.
define i64 @local_top() alwaysinline nounwind {
  %end = load i64, ptr $LOCAL_READ_END, !tbaa !2
  %top = sub i64 %end, $LOCAL
  ret i64 %top
}

define void @set_local_top(i64 %top, i64 %site, ptr %call) alwaysinline nounwind {
  %size = load i64, ptr $GRID_STACK_SIZE, !tbaa !2
  %fits = icmp ule i64 %top, %size
  br i1 %fits, label %good, label %overflow
good:
  %end = add i64 %top, $LOCAL
  store i64 %end, ptr $LOCAL_READ_END, !tbaa !2
  store i64 %end, ptr $LOCAL_WRITE_END, !tbaa !2
  ret void
overflow:
  call i64 @stop(i64 $STATE_OVERFLOW, i64 0, i64 0, i64 %site, ptr %call) cold
  unreachable
}

; The host stack, which holds registers and call records, has room for a frame below its floor.
define void @check_depth(ptr %frame, i64 %site, ptr %call) alwaysinline nounwind {
  %thread = load ptr, ptr $GRID_CURRENT
  %floor.at = getelementptr i64, ptr %thread, i64 $THREAD_STACK_FLOOR
  %floor = load ptr, ptr %floor.at
  %fits = icmp uge ptr %frame, %floor
  br i1 %fits, label %good, label %overflow
good:
  ret void
overflow:
  call i64 @stop(i64 $STATE_OVERFLOW, i64 0, i64 0, i64 %site, ptr %call) cold
  unreachable
}

; The number of the function behind a pointer, if the call has room for its arguments and result.
define i64 @callee(i64 %address, i64 %arguments, i64 %result, i64 %site, ptr %call)
    alwaysinline nounwind {
  %offset = sub i64 %address, $CODE
  %number = call i64 @llvm.fshr(i64 %offset, i64 %offset, i64 4)
  %exists = icmp ult i64 %number, $FUNCTION_COUNT
  br i1 %exists, label %compare, label %wild
compare:
  %needs.at = getelementptr [2 x i64], ptr $SIGNATURES, i64 %number
  %needs = load i64, ptr %needs.at
  %gives.at = getelementptr i64, ptr %needs.at, i64 1
  %gives = load i64, ptr %gives.at
  %enough = icmp ule i64 %needs, %arguments
  %room = icmp ule i64 %gives, %result
  %suits = and i1 %enough, %room
  br i1 %suits, label %good, label %wild
good:
  ret i64 %number
wild:
  call i64 @stop(i64 $STATE_WILD_CALL, i64 %address, i64 0, i64 %site, ptr %call) cold
  unreachable
}

; A thread that keeps reading atomically may be waiting for another.
define void @poll(i64 %cost) alwaysinline nounwind {
  %old = load i64, ptr $GRID_POLLS, !tbaa !2
  %new = sub i64 %old, %cost
  store i64 %new, ptr $GRID_POLLS, !tbaa !2
  %spent = icmp slt i64 %new, 0
  br i1 %spent, label %wait, label %done
wait:
  call preserve_allcc void @pause() cold
  br label %done
done:
  ret void
}

; Device memory (!4) never overlaps the emulator's own (!2).
!0 = !{!"emulator"}
!1 = !{!"own", !0}
!2 = !{!1, !1, i64 0}
!3 = !{!"device", !0}
!4 = !{!3, !3, i64 0}
