//! A program together with all that it starts, so that they can be stopped as one.

pub(super) use system::Group;

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Pid, Signal, kill_process_group};

    /// A process group. A signal to it fails once all its members have ended.
    pub struct Group(Pid);

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            let child = command.process_group(0).spawn()?;
            let group = Self(Pid::from_child(&child));
            Ok((child, group))
        }

        pub fn interrupt(&self) {
            let _ = kill_process_group(self.0, Signal::INT);
        }

        pub fn kill(&self) {
            let _ = kill_process_group(self.0, Signal::KILL);
        }
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
    use std::process::{Child, Command};
    use std::{io, ptr};

    use windows_sys::Win32::System::JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject,
    };

    /// A job object.
    pub struct Group(OwnedHandle);

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            // SAFETY: the call returns null, or a handle that nothing else owns.
            let job = unsafe {
                HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null()))
            };
            let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
            let child = command.spawn()?;
            // SAFETY: both handles are open. The call fails for a program that has ended already.
            unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) };
            Ok((child, Self(job)))
        }

        /// Windows itself sends Ctrl-C to every program of the console.
        pub fn interrupt(&self) {}

        pub fn kill(&self) {
            // SAFETY: the handle is open.
            unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
        }
    }
}
