//! Turns a partition into a job for libLLVM: bitcode, and the stages to run on it.

use crate::amdgpu;
use crate::flash;
use crate::frame_pointers;
use crate::intrinsics::Intrinsics;
use crate::invocation::Stage;
use crate::large_data;
use crate::limits::Limits;
use crate::openmp::{self, Plan};
use crate::pipeline::gpu::{self, Vendor};
use crate::pipeline::{cpu, lowering};
use crate::ptx;
use ingot_bitcode::ir::MdId;
use ingot_bitcode::write::{Placeholders, View, write_view, write_view_with_placeholders};
use ingot_codegen::{Job, Level, Partition, Prepared, Settings};
use serde::{Deserialize, Serialize};

/// What a job asks for besides its bitcode.
#[derive(Serialize, Deserialize)]
pub struct Recipe {
    pub stages: Vec<Stage>,
    pub is_for_flash: bool,
}

/// `first` are the stages to run before any other.
pub fn partition(mut partition: Partition<'_>, level: Level, first: &[Stage]) -> Prepared {
    let intrinsics = Intrinsics::of(&partition);
    let mut stages = lowering::early_stages(&intrinsics);
    stages.splice(..0, first.iter().cloned());
    large_data::mark_small_variables(&mut partition);
    stages.extend(adapt_functions(&mut partition, &intrinsics, level));
    stages.extend(lowering::late_stages(&partition, &intrinsics));
    write(&partition, &stages)
}

/// A GPU's whole program, which is one partition.
pub fn gpu_program(mut partition: Partition<'_>, settings: &Settings, openmp: Option<Plan>) -> Prepared {
    let vendor = if partition.header.triple.starts_with("nvptx") { Vendor::Nvidia } else { Vendor::Amd };
    match vendor {
        Vendor::Nvidia => ptx::order_variables(partition.context, &mut partition.globals),
        Vendor::Amd => {
            amdgpu::restore_kernels(&mut partition);
            amdgpu::mark_kernels_nonrecursive(&mut partition);
            amdgpu::set_processor(&mut partition, settings);
        }
    }
    match openmp {
        Some(Plan::Merge) => return write(&partition, &[gpu::return_bitcode("")]),
        Some(Plan::OptimizeKernels) => {
            openmp::expose_runtime(&mut partition);
            return write(&partition, &[gpu::return_bitcode(gpu::OPENMP_KERNELS)]);
        }
        Some(Plan::OptimizeState) => openmp::hide_kernel_entry(&mut partition),
        None => {}
    }
    let intrinsics = Intrinsics::of(&partition);
    let mut stages = lowering::early_stages(&intrinsics);
    stages.extend(gpu::stages(vendor, settings.level, openmp.is_some()));
    stages.extend(lowering::late_stages(&partition, &intrinsics));
    write(&partition, &stages)
}

fn write(partition: &Partition<'_>, stages: &[Stage]) -> Prepared {
    let substitute = |id: MdId| partition.metadata_substitutes.get(&id).copied().unwrap_or(id);
    let globals = partition.globals.iter().map(|(id, global)| (*id, global)).collect();
    let view = View { header: &partition.header, globals, substitute: &substitute };
    let (bitcode, placeholders) = if partition.allows_placeholders {
        write_view_with_placeholders(partition.context, &view)
    } else {
        (write_view(partition.context, &view), Placeholders::default())
    };
    let recipe = Recipe { stages: stages.to_vec(), is_for_flash: flash::suits(partition) };
    Prepared { placeholders, ..job(bitcode, &recipe, partition.weight).into() }
}

/// A module that Ingot cannot model gets what its compiler would have run without LTO.
pub fn unmodelled(bitcode: &[u8], level: Level) -> Job {
    // LLVM 23 has no pipeline for size, and goes by each function's attributes.
    let level = if level == Level::Os { Level::O2 } else { level };
    let stages = vec![Stage::everywhere(format!("default<{level:?}>"))];
    job(bitcode.to_vec(), &Recipe { stages, is_for_flash: false }, bitcode.len() as u64 / 16)
}

/// That of a job that this module made.
pub fn recipe_of(job: &Job) -> Option<Recipe> {
    postcard::from_bytes(&job.recipe).ok()
}

fn job(bitcode: Vec<u8>, recipe: &Recipe, weight: u64) -> Job {
    let recipe = postcard::to_allocvec(recipe).expect("strings can always be encoded");
    let memory = (4 << 20) + 2048 * weight + 32 * bitcode.len() as u64;
    Job { code: bitcode, recipe, weight, memory, is_finished: false }
}

/// Marks each function with the stages that it needs, and returns them all.
fn adapt_functions(partition: &mut Partition<'_>, intrinsics: &Intrinsics<'_>, level: Level) -> Vec<Stage> {
    let limits = Limits::new(partition.context, partition.layout, intrinsics, &partition.header.triple);
    let triple = &partition.header.triple;
    let saves_tables = level != Level::O0 && triple.starts_with("x86_64") && !triple.contains("apple");
    let mut plan = cpu::Plan::new(level);
    for facts in &partition.functions {
        let (_, function) = &mut partition.globals[facts.position];
        // This comes first, since the limits add calls that would hide a loop's shape.
        plan.add(partition.context, intrinsics, facts, function);
        if saves_tables {
            frame_pointers::add_if_smaller(partition.context, function);
        }
        limits.apply(facts, function);
    }
    plan.stages()
}
