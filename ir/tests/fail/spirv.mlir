func.func @f(%v: vector<2xi32>) { %0 = spirv.CompositeExtract %v[2 : i32] : vector<2xi32> return } // invalid: has no part [2]
// -----
func.func @f(%x: i32) { %0 = spirv.CompositeConstruct %x : (i32) -> vector<2xi32> return } // invalid: cannot make a `vector<2xi32>`
// -----
func.func @f(%x: i32) { %0 = spirv.Bitcast %x : i32 to f64 return } // invalid: cannot read the bits
// -----
func.func @f(%x: f32) { %0 = spirv.IAdd %x, %x : f32 return } // invalid: to be an integer
// -----
func.func @f(%v: vector<2xi32>) { %0 = spirv.VectorShuffle [0 : i32, 4 : i32] %v, %v : vector<2xi32>, vector<2xi32> -> vector<2xi32> return } // invalid: below 4
// -----
func.func @f() { %0 = spirv.Constant dense<1> : tensor<3xi32> : !spirv.array<2 x i32> return } // invalid: needs a value for
// -----
func.func @f(%p: !spirv.ptr<i32, Function>) { %0 = spirv.Load "Function" %p ["Aligned"] : i32 return } // invalid: needs a power of two
// -----
func.func @f(%p: !spirv.ptr<f32, Workgroup>, %x: f32) { %0 = spirv.AtomicOr <Device> <None> %p, %x : !spirv.ptr<f32, Workgroup> return } // invalid: needs a pointer to an integer
// -----
func.func @f(%p: !spirv.ptr<i32, Function>, %i: i32) { %0 = spirv.AccessChain %p[%i] : !spirv.ptr<i32, Function>, i32 -> !spirv.ptr<i32, Function> return } // invalid: cannot lead from
// -----
func.func private @f(!spirv.ptr<i32, Nowhere>) // invalid: `Nowhere` is not one of
// -----
func.func private @f(!spirv.struct<list, (!spirv.ptr<!spirv.struct<list>, Uniform>)>) // unsupported: recursive structs
