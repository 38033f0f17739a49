//! Blocks, kernels and the host that wait for each other.

use crate::support::{Folder, edited, function, launch};

const SHARED: &str = "
    %flags = gpu.alloc host_shared () : !ints
    gpu.memset %flags, %i0 : !ints, i32
    %data = gpu.alloc host_shared () : !ints\n";

fn raise(flag: u32) -> String {
    format!("%raised{flag} = memref.atomic_rmw addi %i1, %flags[%c{flag}] : (i32, !ints) -> i32\n")
}

fn await_count(flag: u32, count: u32) -> String {
    format!(
        "scf.while : () -> () {{
           %seen = memref.atomic_rmw addi %i0, %flags[%c{flag}] : (i32, !ints) -> i32
           %early = arith.cmpi slt, %seen, %i{count} : i32
           scf.condition(%early)
         }} do {{ scf.yield }}\n"
    )
}

fn launch_async(token: &str, after: &str, body: &str) -> String {
    edited(&launch(1, 1, body), "gpu.launch", &format!("\n{token} = gpu.launch async [{after}]"))
}

fn show(at: u32) -> String {
    format!("\n%shown{at} = memref.load %data[%c{at}] : !ints vector.print %shown{at} : i32\n")
}

const DOUBLE: &str = "
    %got = memref.load %data[%c0] : !ints
    %twice = arith.addi %got, %got : i32
    memref.store %twice, %data[%c0] : !ints\n";
const PRODUCE: &str = "memref.store %i3, %data[%c0] : !ints\n";

#[test]
fn a_kernel_waits_for_a_later_one_on_another_token() {
    let waiter = launch_async("%waiter", "", &(await_count(0, 1) + DOUBLE));
    let follower = launch_async("%follower", "%waiter", DOUBLE);
    let producer = launch_async("%producer", "", &(PRODUCE.to_owned() + &raise(0)));
    let program = function(
        "",
        &format!(
            "{SHARED}{waiter}{follower}{producer}\ngpu.wait [%follower, %producer]{}",
            show(0)
        ),
    );
    assert_eq!(Folder::with(&program).report("run a.mlir").is("ok").output(), "12\n");

    let raised_too_soon =
        edited(&program, &(PRODUCE.to_owned() + &raise(0)), &(raise(0) + PRODUCE));
    Folder::with(raised_too_soon).report("run a.mlir").of_kind("data-race");
    let ordered_after = edited(
        &program,
        "%producer = gpu.launch async []",
        "%producer = gpu.launch async [%waiter]",
    );
    Folder::with(ordered_after).report("run a.mlir").is("inconclusive").saying("spin loop");
}

#[test]
fn the_host_and_a_kernel_take_turns() {
    let kernel = launch_async("%done", "", &(await_count(0, 1) + DOUBLE + &raise(1)));
    let program = format!(
        "{SHARED}{kernel}\n{PRODUCE}{}{}{}gpu.wait [%done]",
        raise(0),
        await_count(1, 1),
        show(0)
    );
    assert_eq!(Folder::with(function("", &program)).report("run a.mlir").is("ok").output(), "6\n");
    Folder::with(function("", &edited(&program, &await_count(1, 1), "")))
        .report("run a.mlir")
        .is("undefined");
}

#[test]
fn blocks_meet_at_a_barrier_of_their_own_and_keep_their_memory() {
    let body = format!(
        "%id = arith.index_cast %block : index to i32
         scf.if %first {{
           memref.store %id, %tile[%c0] : !tile
           memref.store %id, %data[%block] : !ints
           {}{}
         }}
         gpu.barrier
         %mirror = arith.xori %block, %c3 : index
         %theirs = memref.load %data[%mirror] : !ints
         %own = memref.load %tile[%c0] : !tile
         %sum = arith.addi %theirs, %own : i32
         gpu.printf \"%d\", %sum : i32",
        raise(0),
        await_count(0, 4)
    );
    let program = function("", &(SHARED.to_owned() + &launch(4, 2, &body)));
    assert_eq!(Folder::with(&program).report("run a.mlir").is("ok").output(), "33333333");
    Folder::with(edited(&program, "%seen, %i4", "%seen, %i1")).report("run a.mlir").is("undefined");
    #[cfg(feature = "llvm")]
    Folder::with(&program)
        .report("diff a.mlir --target sm_90 --inputs 1")
        .is("inconclusive")
        .saying("may differ");
}

#[test]
fn async_regions_are_ordered_by_their_tokens_and_values_alone() {
    let body = format!(
        "{SHARED}
         %made, %value = async.execute -> !async.value<i32> {{
           {PRODUCE}
           async.yield %i4 : i32
         }}
         %used = async.execute (%value as %four : !async.value<i32>) {{
           memref.store %four, %data[%c1] : !ints
           {}
           async.yield
         }}
         async.await %used : !async.token
         {}{}",
        launch(1, 1, DOUBLE),
        show(0),
        show(1)
    );
    let program = function("", &body);
    assert_eq!(Folder::with(&program).report("run a.mlir").is("ok").output(), "6\n4\n");
    #[cfg(feature = "llvm")]
    Folder::with(&program).report("diff a.mlir --target sm_90").is("ok");
    let unordered = edited(
        &program,
        "(%value as %four : !async.value<i32>) {",
        "{ %four = arith.constant 4 : i32",
    );
    for faulty in [unordered, edited(&program, "async.await %used", "async.await %made")] {
        Folder::with(faulty).report("run a.mlir").of_kind("data-race");
    }
}

#[test]
fn a_group_orders_what_was_added_to_it() {
    let body = "%data = memref.alloc() : !ints
        %group = async.create_group %c3 : !async.group
        scf.for %at = %c0 to %c3 step %c1 {
          %stored = async.execute { memref.store %i8, %data[%at] : !ints async.yield }
          %rank = async.add_to_group %stored, %group : !async.token
          vector.print %rank : index
        }
        async.await_all %group
        %last = memref.load %data[%c2] : !ints vector.print %last : i32
        call @mlirAsyncRuntimePrintCurrentThreadId() : () -> ()";
    let report = |body: &str| {
        let library = "func.func private @mlirAsyncRuntimePrintCurrentThreadId()";
        Folder::with(function("", body) + library).report("run a.mlir")
    };
    assert_eq!(report(body).is("ok").output(), "0\n1\n2\n8\nCurrent thread id: 1\n");
    report(&edited(body, "async.await_all %group", "")).of_kind("data-race");
    report(&edited(body, "group %c3", "group %c2")).of_kind("out-of-bounds");
    report(&edited(body, "group %c3", "group %c4")).is("unsupported").saying("3 of its 4");
}

#[test]
fn lanes_whose_atomics_change_nothing_are_not_overtaken_at_a_barrier() {
    let body = "
        %old = memref.generic_atomic_rmw %out[%c0] : !ints {
        ^bb0(%now: i32):
          %is_one = arith.cmpi eq, %now, %i1 : i32
          %same = arith.select %is_one, %i1, %now : i32
          memref.atomic_yield %same : i32
        }
        gpu.barrier
        memref.store %i3, %done[%thread] : !ints";
    let folder = Folder::with(function("%out: !ints, %done: !ints", &launch(1, 64, body)));
    folder.report("diff a.mlir --against a.mlir").is("ok");
}
