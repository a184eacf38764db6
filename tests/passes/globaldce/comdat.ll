; The members of a comdat stay or go together.

$live = comdat any
$dead = comdat any

; CHECK-NOT: @dead
; CHECK: @live = linkonce_odr
; CHECK: @live.guard = linkonce_odr
@dead = linkonce_odr global i8 0, comdat
@dead.guard = linkonce_odr global i8 0, comdat($dead)
@live = linkonce_odr global i8 0, comdat
@live.guard = linkonce_odr global i8 0, comdat($live)
@user = global ptr @live
