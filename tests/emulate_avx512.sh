#!/usr/bin/env bash
# tests/emulate_avx512.sh PROGRAM ARGUMENT runs a static test program on an emulated CPU with AVX-512, which qemu lacks.
# The program is the only process of a Linux kernel in Bochs, so it can read no files.
set -euo pipefail
source "$(dirname "$0")/../cmake/apt.sh"
apt_install bochs bochs-term bochsbios vgabios isolinux syslinux-common genisoimage cpio
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$1" "$work/init"
cd "$work"

mkdir disc
apt-get download -qq "$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ { print $2 }')"
dpkg-deb --fsys-tarfile linux-image*.deb | tar xO --wildcards './boot/vmlinuz*' >disc/linux
echo init | cpio --quiet -o -H newc >disc/initrd
cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 disc
# The kernel refuses the emulator's compact XSAVE layout, and its string instructions take a byte at a time. When the
# program ends, a triple fault stops it.
echo "default linux initrd=initrd console=ttyS0,115200 noxsaves=1 clearcpuid=xsavec,xsaves,pku mitigations=off" \
  "cryptomgr.notests panic=-1 reboot=t GLIBC_TUNABLES=glibc.cpu.hwcaps=-ERMS,-FSRM -- $2 -d yes -w NoTests" >disc/isolinux.cfg
genisoimage -quiet -o disc.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table disc

cat >settings <<'END'
megs: 512
cpu: model=corei7_skylake_x, ips=200000000, reset_on_triple_fault=0
ata0-master: type=cdrom, path=disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console
display_library: term
sound: driver=dummy
panic: action=fatal
END
printf 'continue\nquit\n' >commands
# Bochs draws on a terminal of its own, and stalls unless somebody reads it.
TERM=xterm timeout 1800 script -qefc 'bochs -q -f settings -rc commands' /dev/null </dev/null |
  sed -un 's/.*connected to screen "\(.*\)".*/\1/p' |
  while read -r screen; do stty -F "$screen" raw -echo && cat "$screen"; done >/dev/null 2>&1 || true
grep -a 'AVX-512 Hi256' console
grep -av '^\[ ' console | tail -40
grep -aq 'kill init! exitcode=0x00000000' console  # The program's last lines may not get out before this one.
