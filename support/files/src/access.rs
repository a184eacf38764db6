//! Who may do what with a file: its owner, group, mode, ACL and other extended attributes.

use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr};
use rustix::io::Errno;
use std::collections::BTreeMap;
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

const ACL: &[u8] = b"system.posix_acl_access";
/// These vouch for the old contents. The kernel would refuse to run new ones under them.
const SIGNATURES: [&[u8]; 2] = [b"security.ima", b"security.evm"];
/// Linux allows no longer value, and no longer list of names.
const MAX_ATTRIBUTE_SIZE: usize = 1 << 16;

const OWNER: u32 = 0o700;
const GROUP: u32 = 0o070;
const OTHERS: u32 = 0o007;

pub struct Access {
    owner: u32,
    group: u32,
    mode: u32,
    attributes: BTreeMap<Vec<u8>, Vec<u8>>,
}

impl Access {
    pub fn of(file: &File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        let mode = metadata.mode() & 0o7777;
        Ok(Self { owner: metadata.uid(), group: metadata.gid(), mode, attributes: read_attributes(file)? })
    }

    /// For the owner alone.
    pub fn private(metadata: &Metadata) -> Self {
        Self { owner: metadata.uid(), group: metadata.gid(), mode: OWNER, attributes: BTreeMap::new() }
    }

    /// Gives all of this to a file that takes the original's place, or fails.
    pub fn restore(&self, file: &File) -> io::Result<()> {
        // A change of owner clears capabilities and set-id bits, so it comes first.
        fchown(file, Some(self.owner), Some(self.group)).map_err(|error| cannot_keep("owner and group", error))?;
        // Setting a `user.` attribute takes write permission, which the ACL and the mode may deny.
        file.set_permissions(Permissions::from_mode(OWNER))?;
        let present = read_attributes(file)?;
        for (name, value) in &self.attributes {
            if name != ACL && present.get(name) != Some(value) {
                set_attribute(file, name, value)?;
            }
        }
        set_acl(file, self.acl())?;
        file.set_permissions(Permissions::from_mode(self.mode))?;
        // The system drops a set-gid bit in silence if the user is not in the group.
        if file.metadata()?.mode() & 0o7777 != self.mode {
            return Err(cannot_keep("mode", io::ErrorKind::PermissionDenied.into()));
        }
        Ok(())
    }

    /// Opens the user's own copy to nobody whom the original shuts out, nor the file that it replaces. The copy gets
    /// no privileges.
    pub fn share(&self, copy: &File, replaced: Option<&Metadata>) -> io::Result<()> {
        let mut mode = self.mode & (OWNER | GROUP | OTHERS);
        let has_group = fchown(copy, None, Some(self.group)).is_ok();
        if !has_group {
            // Members of the two groups change classes, so each class gets only what both had.
            let common = mode >> 3 & mode & OTHERS;
            mode = mode & OWNER | common << 3 | common;
        }
        let has_acl = has_group && set_acl(copy, self.acl()).is_ok();
        if !has_acl {
            set_acl(copy, None)?;
        }
        // Without the ACL, the mode would let in the users whom it denies.
        if !has_acl && self.acl().is_some() {
            mode &= OWNER;
        }
        if let Some(replaced) = replaced.filter(|replaced| replaced.mode() & OTHERS == 0) {
            let group_had_access = replaced.mode() & GROUP != 0 && replaced.gid() == copy.metadata()?.gid();
            mode &= if group_had_access { OWNER | GROUP } else { OWNER };
        }
        copy.set_permissions(Permissions::from_mode(mode))
    }

    fn acl(&self) -> Option<&[u8]> {
        self.attributes.get(ACL).map(Vec::as_slice)
    }
}

fn read_attributes(file: &File) -> io::Result<BTreeMap<Vec<u8>, Vec<u8>>> {
    let mut names = vec![0; MAX_ATTRIBUTE_SIZE];
    let length = match flistxattr(file, &mut names[..]) {
        Err(Errno::NOTSUP) => 0,
        length => length?,
    };
    let mut attributes = BTreeMap::new();
    let mut value = vec![0; MAX_ATTRIBUTE_SIZE];
    for name in names[..length].split(|&byte| byte == 0) {
        if !name.is_empty() && !SIGNATURES.contains(&name) {
            let length = fgetxattr(file, name, &mut value[..])?;
            attributes.insert(name.to_vec(), value[..length].to_vec());
        }
    }
    Ok(attributes)
}

fn set_attribute(file: &File, name: &[u8], value: &[u8]) -> io::Result<()> {
    fsetxattr(file, name, value, XattrFlags::empty())
        .map_err(|error| cannot_keep(&format!("attribute {}", String::from_utf8_lossy(name)), error.into()))
}

/// `None` removes the ACL that a new file inherits from its folder.
fn set_acl(file: &File, acl: Option<&[u8]>) -> io::Result<()> {
    match acl {
        Some(acl) => set_attribute(file, ACL, acl),
        None if read_attributes(file)?.contains_key(ACL) => Ok(fremovexattr(file, ACL)?),
        None => Ok(()),
    }
}

fn cannot_keep(what: &str, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot keep its {what}: {error}"))
}
