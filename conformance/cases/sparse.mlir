// case: coo
// rule: gpu-extensions.md#the-sparse-library
// ops: gpu.create_coo gpu.create_dn_tensor gpu.spmv_buffer_size gpu.spmv gpu.destroy_sp_mat gpu.destroy_dn_tensor
// scope: host
// for: T in ["f32", "f64"]
// size: 4
// input: t * 2 + 3
// expect: untouched + [x[0] * x[1] + x[1] * x[3], 0, x[2] * x[0], x[3] * x[2]][t]
// The entries are at (0, 1), (0, 3), (2, 0) and (3, 2). The values and the vector are both the input.
%rows = memref.alloca() : memref<4xindex>
%rows_entries = arith.constant dense<[0, 0, 2, 3]> : vector<4xindex>
vector.store %rows_entries, %rows[%c0] : memref<4xindex>, vector<4xindex>
%columns = memref.alloca() : memref<4xindex>
%columns_entries = arith.constant dense<[1, 3, 0, 2]> : vector<4xindex>
vector.store %columns_entries, %columns[%c0] : memref<4xindex>, vector<4xindex>
%matrix = gpu.create_coo %c4, %c4, %c4, %rows, %columns, %in : memref<4xindex>, memref<4xindex>, !buffer
%x = gpu.create_dn_tensor %in, %c4 : index into !buffer
%y = gpu.create_dn_tensor %out, %c4 : index into !buffer
%bytes = gpu.spmv_buffer_size %matrix, %x, %y into !t
%work = memref.alloc(%bytes) : memref<?xi8>
gpu.spmv %matrix, %x, %y, %work : memref<?xi8> into !t
gpu.destroy_sp_mat %matrix
gpu.destroy_dn_tensor %x
gpu.destroy_dn_tensor %y

// -----

// case: coo-in-pairs
// rule: gpu-extensions.md#the-sparse-library
// ops: gpu.create_coo_aos gpu.create_dn_tensor gpu.spmv_buffer_size gpu.spmv gpu.destroy_sp_mat gpu.destroy_dn_tensor
// scope: host
// for: T in ["f32", "f64"]
// size: 4
// input: t * 2 + 3
// expect: untouched + [x[0] * x[1] + x[1] * x[3], 0, x[2] * x[0], x[3] * x[2]][t]
// The entries are at (0, 1), (0, 3), (2, 0) and (3, 2). The values and the vector are both the input.
%pairs = memref.alloca() : memref<8xindex>
%pairs_entries = arith.constant dense<[0, 1, 0, 3, 2, 0, 3, 2]> : vector<8xindex>
vector.store %pairs_entries, %pairs[%c0] : memref<8xindex>, vector<8xindex>
%matrix = gpu.create_coo_aos %c4, %c4, %c4, %pairs, %in : memref<8xindex>, !buffer
%x = gpu.create_dn_tensor %in, %c4 : index into !buffer
%y = gpu.create_dn_tensor %out, %c4 : index into !buffer
%bytes = gpu.spmv_buffer_size %matrix, %x, %y into !t
%work = memref.alloc(%bytes) : memref<?xi8>
gpu.spmv %matrix, %x, %y, %work : memref<?xi8> into !t
gpu.destroy_sp_mat %matrix
gpu.destroy_dn_tensor %x
gpu.destroy_dn_tensor %y

// -----

// case: csr
// rule: gpu-extensions.md#the-sparse-library
// ops: gpu.create_csr gpu.create_dn_tensor gpu.spmv_buffer_size gpu.spmv gpu.destroy_sp_mat gpu.destroy_dn_tensor
// scope: host
// for: T in ["f32", "f64"]
// size: 4
// input: t * 2 + 3
// expect: untouched + [x[0] * x[1] + x[1] * x[3], 0, x[2] * x[0], x[3] * x[2]][t]
// The entries are at (0, 1), (0, 3), (2, 0) and (3, 2). The values and the vector are both the input.
%starts = memref.alloca() : memref<5xindex>
%starts_entries = arith.constant dense<[0, 2, 2, 3, 4]> : vector<5xindex>
vector.store %starts_entries, %starts[%c0] : memref<5xindex>, vector<5xindex>
%columns = memref.alloca() : memref<4xindex>
%columns_entries = arith.constant dense<[1, 3, 0, 2]> : vector<4xindex>
vector.store %columns_entries, %columns[%c0] : memref<4xindex>, vector<4xindex>
%matrix = gpu.create_csr %c4, %c4, %c4, %starts, %columns, %in : memref<5xindex>, memref<4xindex>, !buffer
%x = gpu.create_dn_tensor %in, %c4 : index into !buffer
%y = gpu.create_dn_tensor %out, %c4 : index into !buffer
%bytes = gpu.spmv_buffer_size %matrix, %x, %y into !t
%work = memref.alloc(%bytes) : memref<?xi8>
gpu.spmv %matrix, %x, %y, %work : memref<?xi8> into !t
gpu.destroy_sp_mat %matrix
gpu.destroy_dn_tensor %x
gpu.destroy_dn_tensor %y

// -----

// case: csc
// rule: gpu-extensions.md#the-sparse-library
// ops: gpu.create_csc gpu.create_dn_tensor gpu.spmv_buffer_size gpu.spmv gpu.destroy_sp_mat gpu.destroy_dn_tensor
// scope: host
// for: T in ["f32", "f64"]
// size: 4
// input: t * 2 + 3
// expect: untouched + [x[2] * x[2], x[0] * x[0], x[3] * x[3], x[1] * x[0]][t]
// The entries are at (1, 0), (3, 0), (0, 2) and (2, 3). The values and the vector are both the input.
%starts = memref.alloca() : memref<5xindex>
%starts_entries = arith.constant dense<[0, 2, 2, 3, 4]> : vector<5xindex>
vector.store %starts_entries, %starts[%c0] : memref<5xindex>, vector<5xindex>
%rows = memref.alloca() : memref<4xindex>
%rows_entries = arith.constant dense<[1, 3, 0, 2]> : vector<4xindex>
vector.store %rows_entries, %rows[%c0] : memref<4xindex>, vector<4xindex>
%matrix = gpu.create_csc %c4, %c4, %c4, %starts, %rows, %in : memref<5xindex>, memref<4xindex>, !buffer
%x = gpu.create_dn_tensor %in, %c4 : index into !buffer
%y = gpu.create_dn_tensor %out, %c4 : index into !buffer
%bytes = gpu.spmv_buffer_size %matrix, %x, %y into !t
%work = memref.alloc(%bytes) : memref<?xi8>
gpu.spmv %matrix, %x, %y, %work : memref<?xi8> into !t
gpu.destroy_sp_mat %matrix
gpu.destroy_dn_tensor %x
gpu.destroy_dn_tensor %y

// -----

// case: bsr
// rule: gpu-extensions.md#the-sparse-library
// ops: gpu.create_bsr gpu.create_dn_tensor gpu.spmv_buffer_size gpu.spmv gpu.destroy_sp_mat gpu.destroy_dn_tensor
// scope: host
// for: T in ["f32", "f64"]
// size: 4
// input: t * 2 + 3
// expect: untouched + [0, 0, dot([0, 1], [0, 1]), dot([2, 3], [0, 1])][t]
// One block of 2 by 2 is at the lower left. The values and the vector are both the input.
%starts = memref.alloca() : memref<3xindex>
%starts_entries = arith.constant dense<[0, 0, 1]> : vector<3xindex>
vector.store %starts_entries, %starts[%c0] : memref<3xindex>, vector<3xindex>
%columns = memref.alloca() : memref<1xindex>
%columns_entries = arith.constant dense<[0]> : vector<1xindex>
vector.store %columns_entries, %columns[%c0] : memref<1xindex>, vector<1xindex>
%matrix = gpu.create_bsr %c2, %c2, %c1, %c2, %c2, %starts, %columns, %in : memref<3xindex>, memref<1xindex>, !buffer
%x = gpu.create_dn_tensor %in, %c4 : index into !buffer
%y = gpu.create_dn_tensor %out, %c4 : index into !buffer
%bytes = gpu.spmv_buffer_size %matrix, %x, %y into !t
%work = memref.alloc(%bytes) : memref<?xi8>
gpu.spmv %matrix, %x, %y, %work : memref<?xi8> into !t
gpu.destroy_sp_mat %matrix
gpu.destroy_dn_tensor %x
gpu.destroy_dn_tensor %y

// -----

// case: times-a-matrix
// rule: gpu-extensions.md#the-sparse-library
// ops: gpu.spmm_buffer_size gpu.spmm
// scope: host
// for: T in ["f32", "f64"]
// size: 4
// input: t * 2 + 3
// expect: untouched + x[t // 2] * x[(1 - t // 2) * 2 + t % 2]
// The entries are at (0, 1) and (1, 0).
%starts = memref.alloca() : memref<3xindex>
%starts_entries = arith.constant dense<[0, 1, 2]> : vector<3xindex>
vector.store %starts_entries, %starts[%c0] : memref<3xindex>, vector<3xindex>
%columns = memref.alloca() : memref<2xindex>
%columns_entries = arith.constant dense<[1, 0]> : vector<2xindex>
vector.store %columns_entries, %columns[%c0] : memref<2xindex>, vector<2xindex>
%matrix = gpu.create_csr %c2, %c2, %c2, %starts, %columns, %in : memref<3xindex>, memref<2xindex>, !buffer
%right = gpu.create_dn_tensor %in, %c2, %c2 : index, index into !buffer
%sum = gpu.create_dn_tensor %out, %c2, %c2 : index, index into !buffer
%bytes = gpu.spmm_buffer_size %matrix, %right, %sum : index into !t
%work = memref.alloc(%bytes) : memref<?xi8>
gpu.spmm %matrix, %right, %sum, %work : memref<?xi8> into !t

// -----

// case: sampled-product
// rule: gpu-extensions.md#the-sparse-library
// ops: gpu.sddmm_buffer_size gpu.sddmm
// scope: host
// for: T in ["f32", "f64"]
// size: 4
// input: t * 2 + 3
// expect: untouched + [dot([0, 1], [1, 3]), dot([2, 3], [0, 2]), 0, 0][t]
// Of the input's square, only (0, 1) and (1, 0) are kept.
%starts = memref.alloca() : memref<3xindex>
%starts_entries = arith.constant dense<[0, 1, 2]> : vector<3xindex>
vector.store %starts_entries, %starts[%c0] : memref<3xindex>, vector<3xindex>
%columns = memref.alloca() : memref<2xindex>
%columns_entries = arith.constant dense<[1, 0]> : vector<2xindex>
vector.store %columns_entries, %columns[%c0] : memref<2xindex>, vector<2xindex>
%sampled = gpu.create_csr %c2, %c2, %c2, %starts, %columns, %out : memref<3xindex>, memref<2xindex>, !buffer
%factor = gpu.create_dn_tensor %in, %c2, %c2 : index, index into !buffer
%bytes = gpu.sddmm_buffer_size %factor, %factor, %sampled into !t
%work = memref.alloc(%bytes) : memref<?xi8>
gpu.sddmm %factor, %factor, %sampled, %work : memref<?xi8> into !t

// -----

// case: product-of-sparse-matrices
// rule: gpu-extensions.md#the-sparse-library
// ops: gpu.spgemm_create_descr gpu.spgemm_work_estimation_or_compute gpu.spmat_get_size gpu.set_csr_pointers gpu.spgemm_copy gpu.spgemm_destroy_descr
// scope: host
// for: T in ["f32", "f64"]
// size: 4
// input: t * 2 + 3
// expect: [x[0] * x[1], x[0] * x[1], untouched, 2][t]
// The square of entries at (0, 1) and (1, 0) is diagonal. The last element gets their number.
%starts = memref.alloca() : memref<3xindex>
%starts_entries = arith.constant dense<[0, 1, 2]> : vector<3xindex>
vector.store %starts_entries, %starts[%c0] : memref<3xindex>, vector<3xindex>
%columns = memref.alloca() : memref<2xindex>
%columns_entries = arith.constant dense<[1, 0]> : vector<2xindex>
vector.store %columns_entries, %columns[%c0] : memref<2xindex>, vector<2xindex>
%factor = gpu.create_csr %c2, %c2, %c2, %starts, %columns, %in : memref<3xindex>, memref<2xindex>, !buffer
%new_starts = memref.alloca() : memref<3xindex>
%new_columns = memref.alloca() : memref<2xindex>
%product = gpu.create_csr %c2, %c2, %c0, %new_starts, %new_columns, %out : memref<3xindex>, memref<2xindex>, !buffer
%plan = gpu.spgemm_create_descr
%nothing = memref.alloc(%c0) : memref<?xi8>
{% for step in ["WORK_ESTIMATION", "COMPUTE"] -%}
%{{ step }} = gpu.spgemm_work_estimation_or_compute{{ "{" ~ step ~ "}" }} %factor, %factor, %product, %plan, %c0, %nothing : !t into memref<?xi8>
%work_{{ step }} = memref.alloc(%{{ step }}) : memref<?xi8>
gpu.spgemm_work_estimation_or_compute{{ "{" ~ step ~ "}" }} %factor, %factor, %product, %plan, %{{ step }}, %work_{{ step }} : !t into memref<?xi8>
{% endfor -%}
%height, %width, %entries = gpu.spmat_get_size %product
gpu.set_csr_pointers %product, %new_starts, %new_columns, %out : memref<3xindex>, memref<2xindex>, !buffer
gpu.spgemm_copy %factor, %factor, %product, %plan : !t
gpu.spgemm_destroy_descr %plan
%word = arith.index_cast %entries : index to i32
%count = arith.sitofp %word : i32 to !t
memref.store %count, %out[%c3] : !buffer

// -----

// case: two-of-four
// rule: gpu-extensions.md#the-sparse-library
// ops: gpu.create_2to4_spmat
// scope: host
// for: T in ["f16"]
// size: 4
// input: [1, -4, 3, 2][t]
// expect: untouched + (dot([1, 2], [1, 2]) if t == 0 else 0)
// Pruning keeps -4 and 3.
%row = memref.alloc() : !buffer
memref.copy %in, %row : !buffer to !buffer
%matrix = gpu.create_2to4_spmat {PRUNE_ONLY} %c1, %c4, %row : !buffer
%column = gpu.create_dn_tensor %in, %c4, %c1 : index, index into !buffer
%sum = gpu.create_dn_tensor %out, %c1, %c1 : index, index into !buffer
%bytes, %second, %third = gpu.spmm_buffer_size %matrix, %column, %sum : index, index, index into !t
%work = memref.alloc(%bytes) : memref<?xi8>
gpu.spmm %matrix, %column, %sum, %work : memref<?xi8> into !t
