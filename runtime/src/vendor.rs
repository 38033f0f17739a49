//! The functions that only NVIDIA's own libraries and hardware can serve. They exist so that a
//! program links, and learns at the call what is missing.

#![allow(unsafe_code, non_snake_case)]

use crate::report::{Status, fail};

macro_rules! needing {
    ($what:literal: $($name:ident)+) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> ! {
            let message = concat!("`", stringify!($name), "` is not supported: it needs ", $what);
            fail(Status::NoAnswer, message)
        }
    )+};
}

needing! { "cuSPARSE":
    mgpuCreateSparseEnv mgpuDestroySparseEnv mgpuCreateDnVec mgpuDestroyDnVec mgpuCreateDnMat
    mgpuDestroyDnMat mgpuCreateCoo mgpuCreateCooAoS mgpuCreateCsr mgpuCreateCsc mgpuCreateBsr
    mgpuDestroySpMat mgpuSpMVBufferSize mgpuSpMV mgpuSpMMBufferSize mgpuSpMM mgpuSDDMMBufferSize
    mgpuSDDMM mgpuSpGEMMCreateDescr mgpuSpGEMMDestroyDescr mgpuSpGEMMWorkEstimation
    mgpuSpGEMMCompute mgpuSpGEMMCopy mgpuSpMatGetSize mgpuSetCsrPointers
}

needing! { "cuSPARSELt":
    mgpuCreateSparseLtEnv mgpuDestroySparseLtEnv mgpuCreateCuSparseLtDnMat
    mgpuDestroyCuSparseLtDnMat mgpuCusparseLtCreate2To4SpMat mgpuDestroyCuSparseLtSpMat
    mgpuCuSparseLtSpMMBufferSize mgpuCuSparseLtSpMM
}

needing! { "a GPU's tensor memory accelerator":
    mgpuTensorMapEncodeTiled mgpuTensorMapEncodeTiledMemref
}
