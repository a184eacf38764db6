# shellcheck shell=bash
# In place, a program keeps its owner, mode, ACL and attributes. No copy is open to more users than the original.
PATH=$PATH:/usr/sbin
echo 'int main(void) { return 0; }' | link_c -O2 -flto=thin -xc - -Wl,--store-bitcode -o original
retarget() { "$INGOT" retarget --cpu=x86-64-v2 "$@"; }
access() { stat -c '%a %u %g' "$1" && getfattr --dump --match=- --encoding=hex "$1" | sed 1d; }
keeps_access() {
    local before
    before=$(access "$1")
    retarget "$1"
    prints "$before" access "$1"
    has x86-64-v2 retarget "$1" --info
}

# New files in this folder would be open to another user.
mkdir open
setfacl --default --modify user:4001:rwx,other::rx open
cp original plain && chmod 750 plain && mv plain open
(umask 0 && keeps_access open/plain)
retarget open/plain -o open/copy
prints "$(access open/plain)" access open/copy

cp original listed
setfattr -n user.origin -v vendor listed
setfattr -n user.empty listed
setfacl --set user::rx,user:4002:rx,user:4003:-,group::-,other::rx listed
chmod u+s listed
mv listed open
keeps_access open/listed
# A copy has the ACL, without which the mask would go to the group, but no privilege.
retarget open/listed -o copy
prints "$(getfacl -cn open/listed)" getfacl -cn copy
test ! -u copy
install -m 600 /dev/null private
retarget original -o private
prints 700 stat -c %a private

# Until it is finished, the new file is in a folder that only its maker can enter.
(umask 0 && strace -o calls -e trace=mkdir,mkdirat "$INGOT" retarget open/plain --no-lto-cache --cpu=x86-64-v2)
has '/open/\.ingot-[^/]*", 0700\)' cat calls

if [ "$(id -u)" = 0 ]; then
    cp original capable
    chown 4004:4005 capable
    chmod 6750 capable
    setfattr -n trusted.note -v kept capable
    setcap cap_net_bind_service=ep capable
    keeps_access capable
    retarget capable -o copy
    prints '750 0 4005' access copy

    # Another user, who reaches Ingot and this folder through descriptors that are open already.
    mkdir -m 777 shared
    as_other() { (cd shared && setpriv --reuid=4004 --regid=4004 --clear-groups /proc/self/fd/3 retarget --cpu=x86-64-v2 \
        --no-lto-cache "$@" 3<"$INGOT"); }
    install -m 4755 original shared/foreign
    fails as_other foreign
    has 'cannot replace foreign: cannot keep its owner' cat errors
    cmp original shared/foreign
    as_other foreign -o mine
    prints '755 4004 4004' access shared/mine
    install -m 750 -o 4004 -g 4005 original shared/team
    as_other team -o regrouped
    prints '700 4004 4004' access shared/regrouped
    setcap cap_net_raw=p shared/mine
    fails as_other mine
    has 'cannot keep its attribute security.capability' cat errors
    has cap_net_raw getcap shared/mine
fi
lacks '\.ingot-' find .
