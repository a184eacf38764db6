# shellcheck shell=bash
# mixed CHECK FIRST SECOND [FLAG...]: builds ./app from two sources and runs the function CHECK: once by lld without
# LTO, and then by Ingot with thin bitcode, full bitcode and one side native, in both input orders. FLAGs go to the
# compiler and the linker; the array `libraries` follows the inputs.
libraries=()
mixed() {
    local check=$1 first=$2 second=$3 driver=cc form pair inputs
    shift 3
    if [[ $first == *.cpp ]]; then driver=cxx; fi
    for form in no-lto lto=thin lto=full; do
        $driver -O2 -Qunused-arguments "$@" -f$form -c "$first" -o first-${form#*=}.o
        $driver -O2 -Qunused-arguments "$@" -f$form -c "$second" -o second-${form#*=}.o
    done
    $driver -fuse-ld=lld "$@" first-no-lto.o second-no-lto.o "${libraries[@]}" -o app
    $check
    for pair in thin:thin full:full no-lto:thin full:no-lto; do
        for inputs in "first-${pair%:*}.o second-${pair#*:}.o" "second-${pair#*:}.o first-${pair%:*}.o"; do
            # shellcheck disable=SC2086
            $driver "${INGOT_FLAGS[@]}" -O2 "$@" -Wl,--fatal-warnings $inputs "${libraries[@]}" -o app
            $check
        done
    done
}
