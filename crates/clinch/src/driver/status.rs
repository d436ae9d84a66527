//! Status codes: their names and likely causes.

use std::fmt;

use opencl_sys as cl;

use super::DriverResult;
use super::table::Raw;

/// A driver call that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DriverError {
    pub call: &'static str,
    pub status: i32,
}

const NVIDIA_ILLEGAL_ACCESS: i32 = -9999;

const HOST_BUG: &str =
    "the driver rejected a value that clinch passed, or a raw handle was misused";
const STALE: &str = "the object was released through a raw handle, or the device was reset";
const NEWER: &str = "a feature newer than OpenCL 1.2 was misused through a raw handle";

#[rustfmt::skip]
const STATUSES: &[(i32, &str, &str)] = &[
    (-1, "CL_DEVICE_NOT_FOUND", "the platform has no such device"),
    (-2, "CL_DEVICE_NOT_AVAILABLE", "another process holds the device exclusively, or it was reset"),
    (-3, "CL_COMPILER_NOT_AVAILABLE", "the driver was installed without its compiler"),
    (-4, "CL_MEM_OBJECT_ALLOCATION_FAILURE", "the device's memory is full"),
    (-5, "CL_OUT_OF_RESOURCES", "a kernel went out of bounds, or needs more registers or local memory than a group of this size gets"),
    (-6, "CL_OUT_OF_HOST_MEMORY", "the host's memory is full"),
    (-7, "CL_PROFILING_INFO_NOT_AVAILABLE", "the driver did not time this command"),
    (-8, "CL_MEM_COPY_OVERLAP", "the source and the destination overlap"),
    (-9, "CL_IMAGE_FORMAT_MISMATCH", "the two images have different formats"),
    (-10, "CL_IMAGE_FORMAT_NOT_SUPPORTED", "the device lacks this pixel format"),
    (-11, "CL_BUILD_PROGRAM_FAILURE", "the source has an error; see the build log"),
    (-12, "CL_MAP_FAILURE", "the host has no room to map or pin the buffer"),
    (-13, "CL_MISALIGNED_SUB_BUFFER_OFFSET", "a sub-buffer starts off the device's alignment"),
    (-14, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", "an earlier command failed on the device"),
    (-15, "CL_COMPILE_PROGRAM_FAILURE", "the source has an error; see the build log"),
    (-16, "CL_LINKER_NOT_AVAILABLE", "the driver was installed without its linker"),
    (-17, "CL_LINK_PROGRAM_FAILURE", "a function is declared but never defined"),
    (-18, "CL_DEVICE_PARTITION_FAILED", "the device cannot be divided that way"),
    (-19, "CL_KERNEL_ARG_INFO_NOT_AVAILABLE", "the driver kept no description of the parameters"),
    (-30, "CL_INVALID_VALUE", HOST_BUG),
    (-31, "CL_INVALID_DEVICE_TYPE", HOST_BUG),
    (-32, "CL_INVALID_PLATFORM", "the vendor's driver is damaged or half installed"),
    (-33, "CL_INVALID_DEVICE", "the device was removed, or belongs to another context"),
    (-34, "CL_INVALID_CONTEXT", "objects of two contexts were mixed through raw handles"),
    (-35, "CL_INVALID_QUEUE_PROPERTIES", "the device lacks this kind of queue"),
    (-36, "CL_INVALID_COMMAND_QUEUE", "a kernel crashed, usually by reading or writing out of bounds"),
    (-37, "CL_INVALID_HOST_PTR", HOST_BUG),
    (-38, "CL_INVALID_MEM_OBJECT", STALE),
    (-39, "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR", "this channel order does not go with this channel type"),
    (-40, "CL_INVALID_IMAGE_SIZE", "the image is larger than the device allows"),
    (-41, "CL_INVALID_SAMPLER", STALE),
    (-42, "CL_INVALID_BINARY", "the binary is for another device or driver, or the driver's assembler rejected the program"),
    (-43, "CL_INVALID_BUILD_OPTIONS", "the driver does not know a compiler option or this OpenCL C version"),
    (-44, "CL_INVALID_PROGRAM", STALE),
    (-45, "CL_INVALID_PROGRAM_EXECUTABLE", "the program did not build for this device"),
    (-46, "CL_INVALID_KERNEL_NAME", "an `#if` leaves the kernel out on this device"),
    (-47, "CL_INVALID_KERNEL_DEFINITION", "the kernel's signature differs between devices"),
    (-48, "CL_INVALID_KERNEL", STALE),
    (-49, "CL_INVALID_ARG_INDEX", "the kernel has fewer parameters on this device"),
    (-50, "CL_INVALID_ARG_VALUE", "the parameter is of another kind on this device"),
    (-51, "CL_INVALID_ARG_SIZE", "the parameter's type has another size on this device"),
    (-52, "CL_INVALID_KERNEL_ARGS", "the kernel has more parameters on this device"),
    (-53, "CL_INVALID_WORK_DIMENSION", "the device has fewer dimensions than the launch"),
    (-54, "CL_INVALID_WORK_GROUP_SIZE", "the kernel cannot run in groups of this size; try a smaller local size"),
    (-55, "CL_INVALID_WORK_ITEM_SIZE", "the local size is too large in one dimension"),
    (-56, "CL_INVALID_GLOBAL_OFFSET", "the offset plus the size is past the device's `size_t`"),
    (-57, "CL_INVALID_EVENT_WAIT_LIST", STALE),
    (-58, "CL_INVALID_EVENT", STALE),
    (-59, "CL_INVALID_OPERATION", "the device or the object does not allow this operation"),
    (-60, "CL_INVALID_GL_OBJECT", "the OpenGL object cannot be shared"),
    (-61, "CL_INVALID_BUFFER_SIZE", "the buffer is larger than the device's largest allocation"),
    (-62, "CL_INVALID_MIP_LEVEL", "the texture has no such level"),
    (-63, "CL_INVALID_GLOBAL_WORK_SIZE", "the launch has more work-items than the device can count"),
    (-64, "CL_INVALID_PROPERTY", HOST_BUG),
    (-65, "CL_INVALID_IMAGE_DESCRIPTOR", "the device does not accept an image of this shape"),
    (-66, "CL_INVALID_COMPILER_OPTIONS", "the driver does not know a compiler option"),
    (-67, "CL_INVALID_LINKER_OPTIONS", "the driver does not know a linker option"),
    (-68, "CL_INVALID_DEVICE_PARTITION_COUNT", "the device cannot be divided that way"),
    (-69, "CL_INVALID_PIPE_SIZE", NEWER),
    (-70, "CL_INVALID_DEVICE_QUEUE", NEWER),
    (-71, "CL_INVALID_SPEC_ID", NEWER),
    (-72, "CL_MAX_SIZE_RESTRICTION_EXCEEDED", "an argument is larger than the kernel allows"),
    (-1001, "CL_PLATFORM_NOT_FOUND_KHR", "the OpenCL loader is installed, but no vendor's driver is"),
    (NVIDIA_ILLEGAL_ACCESS, "NVIDIA's illegal access", "a kernel read or wrote out of bounds"),
];

impl DriverError {
    #[inline]
    pub(super) fn check(call: &'static str, status: i32) -> DriverResult {
        if status == cl::CL_SUCCESS { Ok(()) } else { Err(Self { call, status }) }
    }

    /// A null object with a good status would crash a later call, so it is a failure too.
    pub(super) fn check_pointer(
        call: &'static str,
        status: i32,
        pointer: Raw,
    ) -> DriverResult<Raw> {
        Self::check(call, status)?;
        if pointer.is_null() {
            Err(Self { call, status: cl::CL_OUT_OF_HOST_MEMORY })
        } else {
            Ok(pointer)
        }
    }

    pub fn is_out_of_memory(self) -> bool {
        match self.status {
            cl::CL_MEM_OBJECT_ALLOCATION_FAILURE | cl::CL_OUT_OF_HOST_MEMORY => true,
            // This is how clvk says it.
            cl::CL_OUT_OF_RESOURCES => matches!(self.call, "clCreateBuffer" | "clCreateImage"),
            _ => false,
        }
    }

    /// Whether a built program lacks the kernel that was asked for, or the driver cannot run that
    /// one. Apple says the latter with `CL_INVALID_KERNEL`.
    pub fn concerns_one_kernel(self) -> bool {
        matches!(self.status, cl::CL_INVALID_KERNEL_NAME | cl::CL_INVALID_KERNEL)
    }

    /// Whether drivers answer this way after a kernel has crashed.
    pub fn may_follow_a_crash(self) -> bool {
        matches!(
            self.status,
            cl::CL_INVALID_COMMAND_QUEUE
                | cl::CL_OUT_OF_RESOURCES
                | cl::CL_DEVICE_NOT_AVAILABLE
                | cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                | NVIDIA_ILLEGAL_ACCESS
        )
    }
}

impl fmt::Display for DriverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { call, status } = self;
        let status_meant = if self.is_out_of_memory() && *status == cl::CL_OUT_OF_RESOURCES {
            cl::CL_MEM_OBJECT_ALLOCATION_FAILURE
        } else {
            *status
        };
        let row = |status| STATUSES.iter().find(|(code, ..)| *code == status);
        match row(*status).zip(row(status_meant)) {
            Some(((_, name, _), (_, _, cause))) => {
                write!(f, "{call} failed with {name} ({status}); likely cause: {cause}")
            }
            None => write!(
                f,
                "{call} failed with status {status}, a code of the vendor's own; see the driver's documentation"
            ),
        }
    }
}
