; Landing pads and funclets.
@type.one = external constant ptr
@type.two = external constant ptr

declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)
declare void @throws()

define i32 @landing.pads(ptr %indirect) personality ptr @__gxx_personality_v0 {
entry:
  invoke void @throws() to label %second unwind label %cleanup
second:
  %value = invoke coldcc noundef i32 (i32, ...) %indirect(i32 signext 1, double 2.0) cold [ "deopt"(i32 7) ] to label %done unwind label %clauses
done:
  ret i32 %value
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
clauses:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @type.one catch ptr null filter [2 x ptr] [ptr @type.one, ptr @type.two] filter [0 x ptr] zeroinitializer
  %selector = extractvalue { ptr, i32 } %caught, 1
  ret i32 %selector
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
entry:
  %object = alloca i32
  invoke void @throws() to label %done unwind label %dispatch
early.return:
  catchret from %any to label %done
dispatch:
  %switch = catchswitch within none [label %typed, label %catch.all] unwind label %first.cleanup
typed:
  %pad = catchpad within %switch [ptr @type.one, i32 0, ptr %object]
  invoke void @throws() [ "funclet"(token %pad) ] to label %leave unwind label %nested
leave:
  catchret from %pad to label %done
nested:
  %inner = cleanuppad within %pad []
  cleanupret from %inner unwind label %first.cleanup
catch.all:
  %any = catchpad within %switch []
  br label %early.return
first.cleanup:
  %first = cleanuppad within none [i32 1]
  cleanupret from %first unwind label %last.dispatch
last.dispatch:
  %last = catchswitch within none [label %last.handler] unwind to caller
last.handler:
  %handler = catchpad within %last [ptr null]
  invoke void @throws() [ "funclet"(token %handler) ] to label %trap unwind label %last.cleanup
last.cleanup:
  %final = cleanuppad within %handler []
  cleanupret from %final unwind to caller
trap:
  unreachable
done:
  ret void
}
