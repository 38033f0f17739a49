//! Every feature, with its theme, its role and what it needs.

use Feature::*;

use super::{Entry, Role};

macro_rules! features {
    ($($theme:ident { $(#[doc = $doc:literal] $name:ident: $role:ident $([$($need:expr),+])?,)+ })+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Theme { $($theme),+ }

        /// Something that a program may have. Every program may use `i32`, `i1` and small values of
        /// `index`, with loads, stores and the simplest `arith` ops on them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Feature { $($(#[doc = $doc] $name,)+)+ }

        impl Feature {
            pub const ALL: &[Self] = &[$($($name,)+)+];
        }

        pub(super) const ENTRIES: &[Entry] = &[$($(Entry {
            identifier: stringify!($name),
            description: $doc,
            theme: Theme::$theme,
            role: Role::$role,
            needs: &[$($($need),+)?],
        },)+)+];
    };
}

type AnyOf = &'static [Feature];

const LAUNCHES: AnyOf = &[InlineLaunch, OutlinedKernel, SpirvShader, SpirvKernel];
const OUTLINED: AnyOf = &[OutlinedKernel, SpirvShader, SpirvKernel];
const NESTS: AnyOf = &[ParallelLoops, AffineLoops];
const SPIRV: AnyOf = &[SpirvShader, SpirvKernel];
const FLOATS: AnyOf = &[F32, F16, Bf16, F64];
const VECTORS: AnyOf = &[Vectors];
const MATRICES: AnyOf = &[MatrixVectors];
const LOOPS: AnyOf = &[For, While, CfLoop];
const PARALLEL: AnyOf = &[ParallelLoops, InnerParallel, InnerForall];
const IDS: AnyOf = &[
    ThreadId,
    BlockId,
    BlockDim,
    GridDim,
    GlobalId,
    LaneId,
    SubgroupId,
    SubgroupSize,
    NumSubgroups,
];
const SHUFFLES: AnyOf = &[ShuffleXor, ShuffleUp, ShuffleDown, ShuffleIdx];
const PERMUTATIONS: AnyOf = &[ShuffleXor, ShuffleUp, ShuffleDown, ShuffleIdx, Rotate];
const BARRIER: AnyOf = &[Barrier];
pub(super) const SHARING: AnyOf = &[
    WorkgroupAttribution,
    WorkgroupAlloc,
    WorkgroupGlobal,
    DynamicSharedMemory,
    SharedArgument,
    SharedHostAlloc,
];
const MMA: AnyOf = &[Mma];

features! {
    Forms {
        /// A `gpu.launch` in the host function.
        InlineLaunch: Form,
        /// A `gpu.func` in a `gpu.module`, and a `gpu.launch_func`.
        OutlinedKernel: Form,
        /// A nest of parallel loops on the host, without any launch.
        ParallelLoops: Form,
        /// A nest of two `affine.for`s on the host, whose iterations are independent.
        AffineLoops: Form,
        /// An outlined kernel with the target and ABI attributes of SPIR-V for Vulkan.
        SpirvShader: Form,
        /// An outlined kernel with the target and ABI attributes of SPIR-V for OpenCL.
        SpirvKernel: Form,
        /// A SPIR-V target without 8- and 16-bit integers.
        EmulatedNarrowTypes: Variant [SPIRV, &[I8, I16]],
    }
    Types {
        /// 8-bit integers.
        I8: Variant,
        /// 16-bit integers.
        I16: Variant,
        /// 64-bit integers.
        I64: Variant,
        /// Integers such as `i7` and `i24`, in registers.
        OddIntegers: Variant,
        /// `i1` as an ordinary integer.
        BoolArithmetic: Variant [&[IntAdd, IntBitwise, IntCompare, IntMinMax]],
        /// Buffers of `i1`.
        BoolMemory: Variant [&[IntCompare]],
        /// `index` as an ordinary integer, with values that need all 64 bits.
        WideIndex: Variant,
        /// `f16`.
        F16: Variant,
        /// `bf16`.
        Bf16: Variant,
        /// `f32`.
        F32: Variant,
        /// `f64`.
        F64: Variant,
    }
    Shapes {
        /// A grid of more than one block.
        SeveralBlocks: Variant [LAUNCHES],
        /// A grid that extends in y or z.
        GridAxes: Variant [&[SeveralBlocks]],
        /// A block that extends in y or z.
        BlockAxes: Variant [LAUNCHES],
        /// A block of two subgroups.
        TwoSubgroups: Variant [LAUNCHES],
        /// A block of three to five subgroups.
        ManySubgroups: Variant [LAUNCHES],
        /// A block whose last or only subgroup is not full.
        PartialSubgroup: Variant [LAUNCHES],
        /// A launch in clusters.
        Clusters: Variant [&[SeveralBlocks]],
        /// `known_block_size` and `known_grid_size`.
        KnownSizes: Variant [OUTLINED],
        /// A launch size that the host computes.
        ComputedLaunchSize: Variant [LAUNCHES],
    }
    Integers {
        /// `addi`, `subi` and `muli`.
        IntAdd: Statement,
        /// `andi`, `ori` and `xori`.
        IntBitwise: Statement,
        /// `shli`, `shrsi` and `shrui`.
        IntShift: Statement,
        /// `cmpi` with any predicate.
        IntCompare: Statement,
        /// `select` between values of any type.
        Select: Statement,
        /// `minsi`, `minui`, `maxsi` and `maxui`.
        IntMinMax: Statement,
        /// `divui` and `remui`.
        UnsignedDivision: Statement,
        /// `divsi` and `remsi`.
        SignedDivision: Statement,
        /// `ceildivsi`, `ceildivui` and `floordivsi`.
        RoundedDivision: Statement,
        /// `addui_extended`.
        ExtendedAdd: Statement,
        /// `mulsi_extended` and `mului_extended`.
        ExtendedMultiply: Statement,
        /// `math.absi`.
        IntAbs: Statement,
        /// `math.ctlz`.
        CountLeadingZeros: Statement,
        /// `math.cttz`.
        CountTrailingZeros: Statement,
        /// `math.ctpop`.
        CountOnes: Statement,
        /// `math.ipowi`.
        IntPower: Statement,
        /// `nsw` and `nuw`, where they hold.
        OverflowFlags: Variant [&[IntAdd, IntShift, IntResize]],
        /// `exact`, where it holds.
        ExactFlag: Variant [&[IntShift, UnsignedDivision, SignedDivision]],
    }
    Floats {
        /// `addf`, `subf`, `mulf` and `negf`.
        FloatAdd: Statement [FLOATS],
        /// `divf`.
        FloatDivision: Statement [FLOATS],
        /// `remf`.
        FloatRemainder: Statement [FLOATS],
        /// `cmpf` with any predicate.
        FloatCompare: Statement [FLOATS],
        /// `minimumf` and `maximumf`.
        FloatMinimum: Statement [FLOATS],
        /// `minnumf` and `maxnumf`.
        FloatMinNum: Statement [FLOATS],
        /// Fast-math flags, where they hold.
        FastMath: Variant [&[FloatAdd]],
    }
    Math {
        /// `math.absf`.
        FloatAbs: Statement [FLOATS],
        /// `math.copysign`.
        CopySign: Statement [FLOATS],
        /// `math.fma`.
        Fma: Statement [FLOATS],
        /// `math.floor` and `math.ceil`.
        FloorCeil: Statement [FLOATS],
        /// `math.round`.
        Round: Statement [FLOATS],
        /// `math.roundeven`.
        RoundEven: Statement [FLOATS],
        /// `math.trunc`.
        Trunc: Statement [FLOATS],
        /// `math.sqrt`.
        Sqrt: Statement [FLOATS],
        /// `math.rsqrt`.
        Rsqrt: Statement [FLOATS],
        /// `math.cbrt`.
        Cbrt: Statement [FLOATS],
        /// `math.exp` and `math.log`.
        ExpLog: Statement [FLOATS],
        /// `math.exp2`, `math.log2` and `math.log10`.
        ExpLogBases: Statement [FLOATS],
        /// `math.expm1` and `math.log1p`.
        ExpLogNearOne: Statement [FLOATS],
        /// `math.sin` and `math.cos`.
        SinCos: Statement [FLOATS],
        /// `math.sincos`.
        JointSinCos: Statement [FLOATS],
        /// `math.tan`.
        Tan: Statement [FLOATS],
        /// `math.asin`, `math.acos` and `math.atan`.
        InverseTrigonometry: Statement [FLOATS],
        /// `math.atan2`.
        Atan2: Statement [FLOATS],
        /// `math.sinh`, `math.cosh` and `math.tanh`.
        Hyperbolic: Statement [FLOATS],
        /// `math.asinh`, `math.acosh` and `math.atanh`.
        InverseHyperbolic: Statement [FLOATS],
        /// `math.erf`.
        Erf: Statement [FLOATS],
        /// `math.erfc`.
        Erfc: Statement [FLOATS],
        /// `math.powf`.
        FloatPower: Statement [FLOATS],
        /// `math.fpowi`, with an exponent of any integer type.
        FloatIntPower: Statement [FLOATS],
        /// `math.isnan`, `math.isinf` and `math.isfinite`.
        FloatClass: Statement [FLOATS],
        /// `math.isnormal`.
        IsNormal: Statement [FLOATS],
        /// `math.clampf`.
        Clamp: Statement [FLOATS],
    }
    Casts {
        /// Chains of `extsi`, `extui` and `trunci`.
        IntResize: Statement,
        /// `index_cast` and `index_castui`, there and back.
        IndexCast: Statement,
        /// `sitofp` and `uitofp`.
        IntToFloat: Statement [FLOATS],
        /// `fptosi` and `fptoui` of numbers that fit.
        FloatToInt: Statement [FLOATS],
        /// Chains of `extf` and `truncf`.
        FloatResize: Statement [&[F32], &[F16, Bf16, F64]],
        /// `truncf` with a rounding mode.
        RoundingModes: Variant [&[FloatResize]],
        /// `arith.bitcast`.
        Bitcast: Statement [&[F32]],
        /// A conversion to an 8-bit float and back.
        SmallFloats: Statement [&[F32]],
    }
    Indices {
        /// The `index` dialect's sums, products, bitwise ops, shifts, extrema and comparisons.
        IndexArithmetic: Statement,
        /// `index.divs`, `divu`, `rems` and `remu`.
        IndexDivision: Statement,
        /// `index.ceildivs`, `ceildivu` and `floordivs`.
        IndexRoundedDivision: Statement,
    }
    Affine {
        /// `affine.apply`, with divisions of negative numbers.
        AffineApply: Statement [LAUNCHES],
        /// `affine.min` and `affine.max`.
        AffineMinMax: Statement [LAUNCHES],
        /// `affine.delinearize_index`.
        AffineDelinearize: Statement,
        /// `affine.linearize_index`.
        AffineLinearize: Statement,
        /// `affine.for`.
        AffineFor: Statement,
        /// `affine.if`.
        AffineIf: Statement [LAUNCHES],
        /// `affine.load` and `affine.store`.
        AffineAccess: Statement [LAUNCHES],
    }
    VectorOps {
        /// Vectors as the operands of elementwise ops, with `vector.load` and `vector.store`.
        Vectors: Variant,
        /// Vectors of 1, 3 or 5 elements.
        OddVectors: Variant [VECTORS],
        /// Vectors of 8 elements.
        LongVectors: Variant [VECTORS],
        /// Vectors of two dimensions.
        MatrixVectors: Variant [VECTORS],
        /// Memrefs whose elements are vectors.
        VectorBuffers: Variant [VECTORS],
        /// `vector.broadcast`.
        VectorBroadcast: Statement [VECTORS],
        /// `vector.extract` and `vector.insert`.
        VectorElement: Statement [VECTORS],
        /// A position in a vector that is not a constant.
        DynamicPosition: Variant [&[VectorElement]],
        /// `vector.from_elements` and `vector.to_elements`.
        VectorPacking: Statement [VECTORS],
        /// `vector.shuffle`.
        VectorShuffle: Statement [VECTORS],
        /// `vector.interleave` and `vector.deinterleave`.
        VectorInterleave: Statement [VECTORS],
        /// `vector.extract_strided_slice` and `vector.insert_strided_slice`.
        VectorSlice: Statement [VECTORS],
        /// `vector.transpose`.
        VectorTranspose: Statement [MATRICES],
        /// `vector.shape_cast`.
        VectorShapeCast: Statement [MATRICES],
        /// `vector.bitcast`.
        VectorBitcast: Statement [VECTORS, &[I8, I16, I64]],
        /// `vector.step`.
        VectorStep: Statement [VECTORS],
        /// `vector.fma`.
        VectorFma: Statement [VECTORS, FLOATS],
        /// `vector.reduction`.
        VectorReduction: Statement [VECTORS],
        /// `vector.multi_reduction`.
        VectorMultiReduction: Statement [MATRICES],
        /// `vector.scan`.
        VectorScan: Statement [MATRICES],
        /// `vector.contract`.
        VectorContract: Statement [MATRICES],
        /// `vector.outerproduct`.
        VectorOuterProduct: Statement [MATRICES],
        /// `vector.maskedload` and `vector.maskedstore`.
        VectorMaskedAccess: Statement [VECTORS],
        /// `vector.expandload` and `vector.compressstore`.
        VectorCompress: Statement [VECTORS],
        /// `vector.gather` and `vector.scatter`.
        VectorGather: Statement [VECTORS],
        /// `vector.transfer_read` and `vector.transfer_write`, which may overhang.
        VectorTransfer: Statement [VECTORS],
        /// `vector.create_mask` and `vector.constant_mask`.
        VectorCreateMask: Variant [&[VectorMaskedAccess, VectorCompress, VectorGather]],
        /// `vector.mask` around a reduction.
        VectorMaskRegion: Variant [&[VectorReduction, VectorMultiReduction]],
        /// `gpu.warp_execute_on_lane_0`.
        WarpExecute: Statement [VECTORS, LAUNCHES],
    }
    Control {
        /// `scf.if`.
        If: Statement,
        /// `scf.for`.
        For: Statement,
        /// `scf.while`.
        While: Statement,
        /// `scf.index_switch`.
        IndexSwitch: Statement,
        /// `scf.execute_region`.
        ExecuteRegion: Statement,
        /// A loop whose trips differ by thread.
        DivergentTrips: Variant [LOOPS],
        /// A loop that may have no trip.
        ZeroTrips: Variant [LOOPS],
        /// An `scf.for` that counts in an integer type, signed or not.
        IntegerCounter: Variant [&[For]],
        /// A diamond or triangle of `cf` blocks.
        CfBranch: Statement,
        /// A loop of `cf` blocks.
        CfLoop: Statement,
        /// `cf.switch`.
        CfSwitch: Statement,
        /// Blocks with jumps forward and out of a loop that nest in no way.
        CfUnstructured: Statement,
        /// A loop with two entries.
        CfIrreducible: Statement,
        /// Threads that leave the kernel before its end.
        EarlyReturn: Statement,
        /// A `cf.assert` that holds.
        Assert: Statement,
        /// A call of a function that computes on scalars.
        Helper: Statement,
        /// A call of a function that takes memrefs and does all that a kernel does.
        HelperWithMemory: Statement,
    }
    Parallel {
        /// An `scf.parallel` within a thread or another parallel loop.
        InnerParallel: Statement,
        /// An `scf.forall` within a thread or another parallel loop.
        InnerForall: Statement,
        /// A parallel loop that is dealt out over a block's threads.
        ThreadMappedLoop: Statement [LAUNCHES],
        /// `scf.forall` in the host's nest.
        HostForall: Variant [&[ParallelLoops]],
        /// Mappings to blocks and threads on the host's nest.
        MappedLoops: Variant [&[ParallelLoops]],
        /// Code between the loops of the host's nest.
        ImperfectNest: Variant [&[ParallelLoops]],
        /// A second nest on the host, which reads what the first wrote.
        SeveralNests: Variant [NESTS],
        /// `scf.reduce`, with any initial value.
        ParallelReduction: Variant [&[ParallelLoops, InnerParallel]],
        /// A parallel loop of several dimensions.
        ParallelAxes: Variant [PARALLEL],
        /// A parallel loop with a lower bound and a step.
        ParallelBounds: Variant [&[ParallelLoops, AffineLoops, InnerParallel, InnerForall]],
        /// A parallel loop whose upper bound is not a constant.
        DynamicBounds: Variant [PARALLEL],
    }
    Bait {
        /// An op that is done again, with the same operands, in a nested region.
        Repeat: Variant,
        /// Constants such as 0, -1 and the extremes as operands.
        EdgeConstants: Variant,
        /// A `ub.poison` that a `select` never chooses.
        Poison: Statement,
    }
    Ids {
        /// `gpu.thread_id` on any axis.
        ThreadId: Statement [LAUNCHES],
        /// `gpu.block_id`.
        BlockId: Statement [LAUNCHES],
        /// `gpu.block_dim`.
        BlockDim: Statement [LAUNCHES],
        /// `gpu.grid_dim`.
        GridDim: Statement [LAUNCHES],
        /// `gpu.global_id`.
        GlobalId: Statement [LAUNCHES],
        /// `gpu.lane_id`.
        LaneId: Statement [LAUNCHES],
        /// `gpu.subgroup_id`.
        SubgroupId: Statement [LAUNCHES],
        /// `gpu.subgroup_size`.
        SubgroupSize: Statement [LAUNCHES],
        /// `gpu.num_subgroups`.
        NumSubgroups: Statement [LAUNCHES],
        /// `gpu.cluster_id`.
        ClusterId: Statement [&[Clusters]],
        /// `gpu.cluster_dim`.
        ClusterDim: Statement [&[Clusters]],
        /// `gpu.cluster_block_id`.
        ClusterBlockId: Statement [&[Clusters]],
        /// `gpu.cluster_dim_blocks`.
        ClusterDimBlocks: Statement [&[Clusters]],
        /// The ids and sizes that a `gpu.launch` gives its region.
        LaunchArguments: Statement [&[InlineLaunch]],
        /// `upper_bound` on an id or a size.
        UpperBound: Variant [IDS],
    }
    Collectives {
        /// `gpu.shuffle xor`.
        ShuffleXor: Statement [LAUNCHES],
        /// `gpu.shuffle up`.
        ShuffleUp: Statement [LAUNCHES],
        /// `gpu.shuffle down`.
        ShuffleDown: Statement [LAUNCHES],
        /// `gpu.shuffle idx`.
        ShuffleIdx: Statement [LAUNCHES],
        /// `gpu.rotate`.
        Rotate: Statement [LAUNCHES],
        /// A use of the second result of a shuffle or rotation.
        ValidFlag: Variant [PERMUTATIONS],
        /// A width that is a power of two below the subgroup size.
        NarrowWidth: Variant [PERMUTATIONS, &[If, PartialSubgroup, IdleLanes]],
        /// A width that is no power of two.
        OddWidth: Variant [SHUFFLES, &[If, PartialSubgroup, IdleLanes]],
        /// Lanes past the width that run the op too.
        IdleLanes: Variant [PERMUTATIONS],
        /// A width that is not a constant.
        DynamicWidth: Variant [SHUFFLES],
        /// An offset that differs by lane.
        DynamicOffset: Variant [SHUFFLES],
        /// `gpu.subgroup_broadcast` of the first active lane.
        BroadcastFirst: Statement [LAUNCHES],
        /// `gpu.subgroup_broadcast` of a named lane.
        BroadcastLane: Statement [LAUNCHES],
        /// `gpu.subgroup_reduce`.
        SubgroupReduce: Statement [LAUNCHES],
        /// A reduction in clusters of lanes.
        ClusteredReduce: Variant [&[SubgroupReduce]],
        /// Clusters of lanes with a stride.
        StridedReduce: Variant [&[ClusteredReduce]],
        /// `gpu.all_reduce` with a kind.
        AllReduce: Statement [LAUNCHES],
        /// `gpu.all_reduce` with a region.
        AllReduceRegion: Statement [LAUNCHES],
        /// A reduction without `uniform`.
        NonUniform: Variant [&[SubgroupReduce, AllReduce, AllReduceRegion]],
        /// A subgroup reduction that only some lanes reach.
        DivergentReduce: Variant [&[SubgroupReduce], &[NonUniform], &[If, CfBranch]],
    }
    Sharing {
        /// `gpu.barrier` between accesses of different threads.
        Barrier: Variant [LAUNCHES],
        /// Threads that share a workgroup attribution.
        WorkgroupAttribution: Statement [BARRIER],
        /// Threads that share a `memref.alloc` in memory space 3, as only SPIR-V's conversion reads it.
        WorkgroupAlloc: Statement [BARRIER, SPIRV],
        /// Threads that share a `memref.global` in workgroup memory.
        WorkgroupGlobal: Statement [BARRIER, OUTLINED],
        /// Threads that share `gpu.dynamic_shared_memory`.
        DynamicSharedMemory: Statement [BARRIER, &[ByteView]],
        /// Threads of a block that exchange values through an argument in global memory.
        SharedArgument: Statement [BARRIER],
        /// Threads of a block that exchange values through a buffer that the host allocates.
        SharedHostAlloc: Statement [BARRIER],
        /// A barrier that orders nothing.
        RedundantBarrier: Statement [BARRIER],
        /// A needed barrier that stands alone in a branch, loop or function.
        NestedBarrier: Variant [SHARING, &[If, For, HelperWithMemory]],
        /// `amdgpu.lds_barrier` around accesses to workgroup memory.
        LdsBarrier: Variant [&[WorkgroupAttribution]],
        /// One buffer that is passed to a kernel twice.
        AliasedArguments: Variant [OUTLINED, &[SharedArgument, SharedHostAlloc]],
    }
    Memory {
        /// A load at an index that depends on data.
        IndirectLoad: Statement,
        /// A load, a store and a load again of a thread's own element.
        Update: Statement,
        /// An array in a `memref.alloca`.
        PrivateAlloca: Statement,
        /// The same in memory space 6, which is SPIR-V's `Function` class.
        FunctionAlloca: Statement [SPIRV],
        /// An array in a private attribution.
        PrivateAttribution: Statement,
        /// `memref.alloca_scope`.
        AllocaScope: Variant [&[PrivateAlloca]],
        /// `memref.copy` between private arrays.
        MemrefCopy: Variant [&[PrivateAlloca]],
        /// A table in a constant `memref.global`.
        ConstantGlobal: Statement,
        /// Buffers that the host allocates as copies of its arguments, so that passes know them apart.
        HostCopies: Variant,
        /// `llvm.noalias` on the host's arguments.
        NoAliasArguments: Variant,
        /// `memref.dim` and `memref.rank`.
        MemrefDim: Statement,
    }
    Views {
        /// `memref.subview`, with offsets, strides and dropped dimensions.
        Subview: Statement,
        /// `memref.reinterpret_cast`.
        ReinterpretCast: Statement,
        /// `memref.cast` to dynamic sizes and strides.
        MemrefCast: Statement,
        /// `memref.cast` to an unranked memref and back.
        UnrankedCast: Statement,
        /// `memref.expand_shape`.
        ExpandShape: Statement,
        /// `memref.collapse_shape`.
        CollapseShape: Statement [&[ExpandShape, ReinterpretCast]],
        /// `memref.transpose`.
        Transpose: Statement [&[ExpandShape, ReinterpretCast]],
        /// `memref.view` of bytes.
        ByteView: Statement,
        /// `memref.memory_space_cast`.
        MemorySpaceCast: Statement,
        /// `arith.select` between memrefs.
        SelectMemref: Statement,
        /// A memref that an `scf.if` yields.
        YieldMemref: Statement [&[If]],
        /// `memref.assume_alignment`.
        AssumeAlignment: Statement,
        /// `memref.extract_strided_metadata`.
        StridedMetadata: Statement [&[ReinterpretCast]],
        /// A view whose offset and strides are values.
        DynamicView: Variant [&[Subview, ReinterpretCast]],
        /// A view that the host makes for the device.
        HostView: Variant [&[Subview, ReinterpretCast, MemrefCast, ExpandShape]],
    }
    Atomics {
        /// `memref.atomic_rmw addi`.
        AtomicAdd: Statement,
        /// `memref.atomic_rmw muli`.
        AtomicMultiply: Statement,
        /// `memref.atomic_rmw andi` and `ori`.
        AtomicAndOr: Statement,
        /// `memref.atomic_rmw xori`.
        AtomicXor: Statement,
        /// `memref.atomic_rmw mins` and `maxs`.
        AtomicSignedMinMax: Statement,
        /// `memref.atomic_rmw minu` and `maxu`.
        AtomicUnsignedMinMax: Statement,
        /// `memref.atomic_rmw assign`.
        AtomicAssign: Statement,
        /// `memref.atomic_rmw addf`.
        AtomicFloatAdd: Statement [FLOATS],
        /// `memref.atomic_rmw mulf`.
        AtomicFloatMultiply: Statement [FLOATS],
        /// `memref.atomic_rmw minimumf` and `maximumf`.
        AtomicMinimum: Statement [FLOATS],
        /// `memref.atomic_rmw minnumf` and `maxnumf`.
        AtomicMinNum: Statement [FLOATS],
        /// `memref.generic_atomic_rmw`.
        GenericAtomic: Statement,
        /// Atomics between two barriers, whose outcome the block reads.
        SharedAtomic: Variant [&[AtomicAdd, AtomicAndOr, AtomicSignedMinMax, AtomicUnsignedMinMax], SHARING],
    }
    Printing {
        /// `gpu.printf` of integers.
        PrintInteger: Statement,
        /// `gpu.printf` of floats.
        PrintFloat: Statement [FLOATS],
        /// `gpu.printf` without arguments.
        PrintText: Statement,
    }
    Matrices {
        /// Loads and stores of MMA matrices.
        Mma: Statement [&[F16], LAUNCHES],
        /// `gpu.subgroup_mma_compute`.
        MmaCompute: Variant [MMA],
        /// `gpu.subgroup_mma_constant_matrix`.
        MmaConstant: Variant [MMA],
        /// `gpu.subgroup_mma_elementwise`.
        MmaElementwise: Variant [MMA],
        /// A matrix that is loaded or stored transposed.
        MmaTranspose: Variant [MMA],
        /// A product of 8-bit integer matrices.
        MmaInteger: Variant [&[MmaCompute], &[I8]],
        /// Matrices of 32 by 8 and of 8 by 32.
        MmaOblong: Variant [MMA],
        /// A `vector.contract` of 16 by 16 tiles that is the same in all lanes.
        TileProduct: Statement [&[F16], LAUNCHES],
    }
    RawBuffers {
        /// `amdgpu.raw_buffer_load` and `raw_buffer_store`.
        RawBufferAccess: Statement [LAUNCHES],
        /// The atomics of raw buffers.
        RawBufferAtomic: Statement [LAUNCHES],
        /// An access past the end that the bounds check drops.
        RawBufferOverrun: Variant [&[RawBufferAccess, RawBufferAtomic]],
    }
    Host {
        /// Scalars that the host passes to the device.
        ScalarArguments: Variant [LAUNCHES],
        /// Integers that the host computes for the device.
        HostArithmetic: Variant [&[ScalarArguments]],
        /// A load and a store of the host, of a result that it has waited for.
        HostAccess: Variant [LAUNCHES],
        /// Constants that a launch takes from the host.
        HostConstants: Variant [&[InlineLaunch]],
        /// Launches that read what earlier ones wrote.
        SeveralLaunches: Variant [LAUNCHES],
        /// A launch in a loop of the host.
        LaunchInLoop: Variant [LAUNCHES],
        /// `gpu.alloc`, `gpu.memcpy` and `gpu.dealloc`.
        DeviceBuffers: Variant [LAUNCHES],
        /// `gpu.memset`.
        Memset: Variant [&[DeviceBuffers]],
        /// `gpu.host_register`.
        HostRegister: Variant [LAUNCHES],
        /// Async ops that each wait for the one before.
        AsyncChain: Variant [LAUNCHES],
        /// Chains that fork and join.
        AsyncFork: Variant [&[AsyncChain], &[SeveralLaunches]],
        /// Launches in `async.execute`s that follow each other by their tokens.
        AsyncExecute: Variant [LAUNCHES],
    }
}
