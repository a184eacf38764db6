# shellcheck shell=bash
# A wrong option is named, with the likely spelling; one that is not implemented is never ignored.
rejects() { fails "$INGOT" "${@:2}" && grep -Fq -- "$1" errors; }
rejects "did you mean --gc-sections?" --gc-section a.o
rejects "did you mean \`noexecstack\`?" -z noexecstak a.o
rejects "option --fortran-common is not supported" --fortran-common a.o
rejects "\`elf_i386\` is not supported" -m elf_i386 a.o
rejects "\`lzma\` is not supported" --compress-debug-sections=lzma a.o
rejects "a level from 0 to 9" --compress-debug-sections=zlib:10 a.o
rejects "option -o needs a value" a.o -o
rejects "invalid option --threads=0" --threads=0 a.o
rejects "no --push-state" --pop-state a.o
rejects "no input files" -o app
rejects "cannot read response file absent" @absent
echo @loop >loop
rejects "includes itself" @loop
