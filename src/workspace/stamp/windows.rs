//! What Windows says of a file, beyond what the standard library passes on.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::{io, ptr};

use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS,
    FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandle,
    GetFileInformationByHandleEx,
};
use windows_sys::Win32::System::IO::DeviceIoControl;
use windows_sys::Win32::System::Ioctl::{FSCTL_READ_FILE_USN_DATA, USN_RECORD_V2, USN_RECORD_V3};

use super::{Inspected, Links};

/// The start of 1970 in Windows' time, which counts in steps of 100 ns from 1601.
const UNIX_EPOCH: i64 = 116_444_736_000_000_000;

/// The handle may only read attributes, so it keeps no program from writing, moving or deleting the file.
pub fn inspect(path: &Path, links: Links) -> io::Result<Inspected> {
    let flags = match links {
        Links::Followed => FILE_FLAG_BACKUP_SEMANTICS,
        Links::Kept => FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT,
    };
    let file = (File::options().access_mode(FILE_READ_ATTRIBUTES))
        .custom_flags(flags)
        .open(path)?;
    let (mut times, mut info) = (
        FILE_BASIC_INFO::default(),
        BY_HANDLE_FILE_INFORMATION::default(),
    );
    let (handle, size) = (file.as_raw_handle(), size_of_val(&times) as u32);
    // SAFETY: the handle is open, and each call gets the structure that it fills.
    let is_read = unsafe {
        GetFileInformationByHandleEx(handle, FileBasicInfo, (&raw mut times).cast(), size) != 0
            && GetFileInformationByHandle(handle, &raw mut info) != 0
    };
    if !is_read {
        return Err(io::Error::last_os_error());
    }
    // FAT has no change time. A new copy may keep its original's change time, so creation counts too.
    let changed = match times.ChangeTime {
        0 => times.LastWriteTime,
        time => time,
    };
    let nanoseconds = |time: i64| time.saturating_sub(UNIX_EPOCH).saturating_mul(100);
    Ok(Inspected {
        changed_ns: nanoseconds(changed.max(times.CreationTime)),
        modified_ns: nanoseconds(times.LastWriteTime),
        inode: u64::from(info.nFileIndexHigh) << 32 | u64::from(info.nFileIndexLow),
        last_change: update_sequence_number(&file),
        metadata: file.metadata()?,
    })
}

/// The number of the file's last entry in the volume's change journal, or 0 without a journal.
/// A copy onto the file can put back all of its times, but always gets a new number.
fn update_sequence_number(file: &File) -> u64 {
    /// The record ends in the file's name, of at most 255 UTF-16 units.
    #[repr(C)]
    union Record {
        ntfs: USN_RECORD_V2,
        refs: USN_RECORD_V3,
        room: [u8; 1024],
    }
    let (mut record, mut length) = (Record { room: [0; 1024] }, 0);
    // SAFETY: the handle is open, the call ends before it returns, and all bytes of the union are set.
    unsafe {
        let is_read = DeviceIoControl(
            file.as_raw_handle(),
            FSCTL_READ_FILE_USN_DATA,
            ptr::null(),
            0,
            (&raw mut record).cast(),
            size_of::<Record>() as u32,
            &raw mut length,
            ptr::null_mut(),
        ) != 0;
        match record.ntfs.MajorVersion {
            2 if is_read => record.ntfs.Usn.cast_unsigned(),
            3 if is_read => record.refs.Usn.cast_unsigned(),
            _ => 0,
        }
    }
}
