; Only a handler that catches everything keeps exceptions in. Others pass a typed one by.

@type_info = external constant ptr

; CHECK: Function Attrs: nounwind{{$}}
; CHECK-NEXT: @catches_all(
define void @catches_all() personality ptr @personality {
  invoke void @throws() to label %done unwind label %handler
handler:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

; CHECK: define void @catches_one_type() personality
define void @catches_one_type() personality ptr @personality {
  invoke void @throws() to label %done unwind label %handler
handler:
  %exception = landingpad { ptr, i32 } catch ptr @type_info
  br label %done
done:
  ret void
}

; CHECK: define void @rethrows() personality
define void @rethrows() personality ptr @personality {
  invoke void @throws() to label %done unwind label %handler
handler:
  %exception = landingpad { ptr, i32 } catch ptr null
  resume { ptr, i32 } %exception
done:
  ret void
}

declare void @throws()
declare i32 @personality(...)
