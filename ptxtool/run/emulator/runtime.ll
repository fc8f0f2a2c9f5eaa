; What is compiled once for each image: the switch between threads, and the calls into Python.
; jit.py fills in the names that start with a dollar sign, mostly from abi.py.

define internal void @switch(ptr %from, ptr %to) noinline noredzone nounwind "frame-pointer"="all" {
  %ignored = call {ptr, ptr} asm sideeffect "$SWITCH", "$SWITCH_REGISTERS"(ptr %from, ptr %to)
  ret void
}

define internal void @begin_thread() nounwind {
  %word = load i64, ptr $GRID_KERNEL
  %entry = getelementptr ptr, ptr $ENTRIES, i64 %word
  %kernel = load ptr, ptr %entry
  call i64 %kernel(ptr $GRID_CALL, ptr null, i64 0, i64 0, i64 0, i64 0)
  call i64 @stop(i64 $STATE_DONE, i64 0, i64 0, i64 0, ptr null)
  unreachable
}

; Give each runnable thread a turn. Returns early with a thread that needs the host.
define ptr @sweep(ptr %first, ptr %end) nounwind {
start:
  br label %look
look:
  %thread = phi ptr [%first, %start], [%following, %next]
  %state.at = getelementptr i64, ptr %thread, i64 $THREAD_STATE
  %end.at = getelementptr i64, ptr %thread, i64 $THREAD_LOCAL_END
  %state = load i64, ptr %state.at
  switch i64 %state, label %next [i64 $STATE_NEW, label %prepare
                                  i64 $STATE_READY, label %resume
                                  i64 $STATE_PAUSED, label %resume]
prepare:
  %top.at = getelementptr i64, ptr %thread, i64 $THREAD_STACK_TOP
  %top = load i64, ptr %top.at
  %pointer = sub i64 %top, $RETURN_ADDRESS_SIZE
  store i64 %pointer, ptr %thread
  %counter.at = getelementptr i64, ptr %thread, i64 1
  store ptr @begin_thread, ptr %counter.at
  store i64 $LOCAL, ptr %end.at
  br label %resume
resume:
  %local.end = load i64, ptr %end.at
  store i64 %local.end, ptr $LOCAL_READ_END
  store i64 %local.end, ptr $LOCAL_WRITE_END
  %delta.at = getelementptr i64, ptr %thread, i64 $THREAD_LOCAL_DELTA
  %delta = load i64, ptr %delta.at
  store i64 %delta, ptr $LOCAL_DELTA
  store ptr %thread, ptr $GRID_CURRENT
  call void @switch(ptr $GRID_CONTEXT, ptr %thread)
  %new.end = load i64, ptr $LOCAL_READ_END
  store i64 %new.end, ptr %end.at
  %reason = load i8, ptr %state.at
  %urgent = icmp uge i8 %reason, $STATE_CALL
  br i1 %urgent, label %request, label %next
next:
  %following = getelementptr i64, ptr %thread, i64 $THREAD_WORDS
  %finished = icmp eq ptr %following, %end
  br i1 %finished, label %done, label %look
request:
  ret ptr %thread
done:
  ret ptr null
}

define i64 @stop(i64 %state, i64 %first, i64 %second, i64 %site, ptr %call) noinline nounwind {
  %thread = load ptr, ptr $GRID_CURRENT
  %state.at = getelementptr i64, ptr %thread, i64 $THREAD_STATE
  store i64 %state, ptr %state.at
  %first.at = getelementptr i64, ptr %thread, i64 $THREAD_FIRST
  store i64 %first, ptr %first.at
  %second.at = getelementptr i64, ptr %thread, i64 $THREAD_SECOND
  store i64 %second, ptr %second.at
  %site.at = getelementptr i64, ptr %thread, i64 $THREAD_SITE
  store i64 %site, ptr %site.at
  %call.at = getelementptr i64, ptr %thread, i64 $THREAD_CALL
  store ptr %call, ptr %call.at
  call void @switch(ptr %thread, ptr $GRID_CONTEXT)
  %result.at = getelementptr i64, ptr %thread, i64 $THREAD_RESULT
  %result = load i64, ptr %result.at
  ret i64 %result
}

; Let the others run. Turns vary in length, so that no thread always stops holding a lock.
define preserve_allcc void @pause() noinline nounwind {
  %old = load i64, ptr $GRID_RANDOM
  %product = mul i64 %old, 6364136223846793005
  %new = add i64 %product, 1
  store i64 %new, ptr $GRID_RANDOM
  %high = lshr i64 %new, 33
  %mask = load i64, ptr $GRID_POLL_MASK
  %extra = and i64 %high, %mask
  %polls = add i64 %extra, 8
  store i64 %polls, ptr $GRID_POLLS
  call i64 @stop(i64 $STATE_PAUSED, i64 0, i64 0, i64 0, ptr null)
  ret void
}

; Stands in for every function without code. The host answers with code, or serves the call and
; leaves the result in place of the first argument.
define i64 @missing(ptr %call, ptr %result, i64 %a0, i64 %a1, i64 %a2, i64 %a3) nounwind {
  %words = alloca [4 x i64]
  store i64 %a0, ptr %words
  %a1.at = getelementptr i64, ptr %words, i64 1
  store i64 %a1, ptr %a1.at
  %a2.at = getelementptr i64, ptr %words, i64 2
  store i64 %a2, ptr %a2.at
  %a3.at = getelementptr i64, ptr %words, i64 3
  store i64 %a3, ptr %a3.at
  %place = ptrtoint ptr %words to i64
  %answer = call i64 @stop(i64 $STATE_CALL, i64 %place, i64 0, i64 0, ptr %call)
  %served = icmp eq i64 %answer, 0
  br i1 %served, label %done, label %compiled
compiled:
  %code = inttoptr i64 %answer to ptr
  %returned = call i64 %code(ptr %call, ptr %result, i64 %a0, i64 %a1, i64 %a2, i64 %a3)
  ret i64 %returned
done:
  %left = load i64, ptr %words
  ret i64 %left
}
