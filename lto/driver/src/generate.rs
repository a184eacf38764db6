//! Gets each partition's object: from the cache, from other machines, or from the code generator here.
//!
//! A job with placeholders for its line numbers has two cache entries. The generator's own object serves every link in
//! which only lines have moved, and the finished one saves writing the lines again.

use crate::key::{Key, ObjectKeys};
use crate::link::Link;
use crate::reasons::Reasons;
use crate::remote::{self, Task};
use crate::schedule::{self, Cost};
use crate::{lines, shared_types};
use ingot_bitcode::write::Placeholders;
use ingot_codegen::{Compiled, Prepared};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_files::write_file;
use ingot_lto_interface::Object;
use ingot_passes::{Piece, PreparedPartition, Reused, TypeLinks};
use rayon::prelude::*;

/// A partition on its way to being an object.
struct Slot {
    /// `None` without a cache.
    keys: Option<ObjectKeys>,
    placeholders: Placeholders,
    inputs: Vec<usize>,
    is_self_contained: bool,
    /// Present until the partition is compiled, or handed to the threads that will.
    task: Option<Task>,
    compiled: Option<Result<Compiled>>,
}

pub struct Generated {
    pub objects: Vec<Object>,
    /// Those of the objects, if all have one.
    pub keys: Option<Vec<Key>>,
    /// The generator's remarks, as YAML.
    pub remarks: Vec<u8>,
}

pub fn generate(
    link: &Link<'_>,
    pieces: Vec<Piece>,
    type_links: &[TypeLinks],
    reasons: Option<&Reasons>,
) -> Result<Generated> {
    let reporter = link.reporter;
    let slots = pieces.into_par_iter().enumerate().map(|(number, piece)| match piece {
        Piece::New(partition) => look_up(link, number, partition, reasons),
        Piece::Reused(reused) => Ok(reuse(link, reused)),
    });
    let mut slots = Error::gather(reporter.phase("look for partitions", || slots.collect::<Vec<_>>()))?;
    slots.par_iter_mut().for_each(|slot| {
        if let Some(task) = slot.task.take_if(|task| task.job.is_finished) {
            finish(link, slot, Ok(task.job.code.into()));
        }
    });
    if link.distribution.distributor.is_some() {
        reporter.phase("distribute", || compile_remotely(link, &mut slots));
    }
    compile_locally(link, &mut slots)?;

    let keys = slots.iter().map(|slot| Some(slot.keys?.finished)).collect();
    let mut remarks = Vec::new();
    let mut objects = Error::gather(slots.into_iter().map(|slot| {
        let compiled = slot.compiled.expect("every task has been run")?;
        for warning in &compiled.warnings {
            reporter.warn(warning);
        }
        remarks.extend(compiled.remarks);
        Ok(Object { bytes: compiled.object, inputs: slot.inputs })
    }))?;
    if let Err(number) = shared_types::join(&mut objects, type_links) {
        return Err(unexpected_debug_info(link, &objects[number].inputs).into());
    }
    for (number, object) in objects.iter().enumerate() {
        save(link, number, "o", &object.bytes)?;
    }
    Ok(Generated { objects, keys, remarks })
}

fn reuse(link: &Link<'_>, Reused { key, object, inputs, .. }: Reused) -> Slot {
    link.reporter.count("partitions reused", 1);
    Slot {
        keys: Some(ObjectKeys { generated: key.into(), finished: key.into() }),
        placeholders: Placeholders::default(),
        inputs,
        is_self_contained: true,
        task: None,
        compiled: Some(Ok(object.into())),
    }
}

fn look_up(link: &Link<'_>, number: usize, partition: PreparedPartition, reasons: Option<&Reasons>) -> Result<Slot> {
    let PreparedPartition { prepared, inputs, is_self_contained, .. } = partition;
    let cache = link.usable_cache();
    let keys = cache.map(|(_, identity)| ObjectKeys::of(&prepared, identity));
    let Prepared { job, placeholders, source } = prepared;
    save(link, number, link.generator.code_extension(), if job.is_finished { &source } else { &job.code })?;
    let names: Vec<&str> = inputs.iter().map(|&input| link.request.inputs[input].name).collect();
    let task = Some(Task { name: names.join(", "), job });
    let mut slot = Slot { keys, placeholders, inputs, is_self_contained, task, compiled: None };
    let (Some((cache, _)), Some(keys), Some(reasons)) = (cache, keys, reasons) else { return Ok(slot) };

    let outcome = match cache.read(keys.finished) {
        _ if !is_self_contained => "partitions rebuilt: their assembly may read other files",
        Ok(object) => {
            slot.compiled = Some(Ok(object.into()));
            "partitions reused"
        }
        Err(miss) => {
            if keys.generated != keys.finished
                && let Ok(object) = cache.read(keys.generated)
            {
                restore_lines(link, &mut slot, Ok(object.into()));
                "partitions reused with new line numbers"
            } else {
                reasons.of(miss, keys.finished, &slot.inputs)
            }
        }
    };
    if slot.compiled.is_some() {
        slot.task = None;
    }
    link.reporter.count(outcome, 1);
    Ok(slot)
}

fn compile_remotely(link: &Link<'_>, slots: &mut [Slot]) {
    let wanted: Vec<&mut Slot> =
        slots.iter_mut().filter(|slot| slot.task.is_some() && slot.is_self_contained).collect();
    let tasks: Vec<&Task> = wanted.iter().filter_map(|slot| slot.task.as_ref()).collect();
    let results = remote::distribute(link, &tasks);
    for (slot, compiled) in wanted.into_iter().zip(results) {
        let Some(compiled) = compiled else { continue };
        link.reporter.count("partitions compiled by the distributor", 1);
        slot.task = None;
        finish(link, slot, Ok(compiled));
    }
}

fn compile_locally(link: &Link<'_>, slots: &mut [Slot]) -> Result<()> {
    let mut jobs = Vec::new();
    for slot in slots {
        if let Some(task) = slot.task.take() {
            jobs.push((Cost::of(&task.job), (task, slot)));
        }
    }
    if jobs.is_empty() {
        return Ok(());
    }
    // In this order, the generator's pages stay out of the optimizer's peak of memory.
    schedule::release_free_memory();
    link.generator.start(link.workers.granted.min(link.workers.most).min(jobs.len()))?;
    link.progress.expect(jobs.iter().map(|(cost, _)| cost.weight).sum());
    let compile = |(task, slot): (Task, &mut Slot)| {
        let _span = link.reporter.span("compile partition", || task.name.clone());
        finish(link, slot, link.generator.compile(&task.name, &task.job));
        link.progress.advance(task.job.weight);
    };
    link.reporter.phase("generate code", || link.workers.run(jobs, compile))?;
    Ok(())
}

fn finish(link: &Link<'_>, slot: &mut Slot, compiled: Result<Compiled>) {
    if let Some(keys) = slot.keys {
        store(link, slot, keys.generated, &compiled);
    }
    if slot.placeholders.is_empty() {
        slot.compiled = Some(compiled);
    } else {
        restore_lines(link, slot, compiled);
    }
}

fn restore_lines(link: &Link<'_>, slot: &mut Slot, mut compiled: Result<Compiled>) {
    let messages = match &mut compiled {
        Ok(compiled) => &mut compiled.warnings,
        Err(error) => &mut error.0,
    };
    for message in messages {
        lines::restore_in_message(message, &slot.placeholders);
    }
    let restored = compiled.and_then(|compiled| {
        let object = lines::restore(compiled.object, &slot.placeholders)
            .ok_or_else(|| unexpected_debug_info(link, &slot.inputs))?;
        Ok(Compiled { object, ..compiled })
    });
    if let Some(keys) = slot.keys {
        store(link, slot, keys.finished, &restored);
    }
    slot.compiled = Some(restored);
}

/// Stores an object at once, so that an interrupted link loses little. Warnings must be seen again, so an object
/// with any is not stored.
fn store(link: &Link<'_>, slot: &Slot, key: Key, compiled: &Result<Compiled>) {
    if let Some((cache, _)) = link.usable_cache()
        && let Ok(compiled) = compiled
        && slot.is_self_contained
        && compiled.warnings.is_empty()
    {
        cache.write(key, &compiled.object);
    }
}

/// Keeps an intermediate file beside the output, if asked to.
fn save(link: &Link<'_>, number: usize, extension: &str, bytes: &[u8]) -> Result<()> {
    if !link.config.save_temps {
        return Ok(());
    }
    let mut path = link.output.as_os_str().to_owned();
    path.push(format!(".lto.{number}.{extension}"));
    write_file(path.as_ref(), bytes)
}

fn unexpected_debug_info(link: &Link<'_>, inputs: &[usize]) -> Diagnostic {
    let problem = Diagnostic::new("internal error: the code generator's debug info is not of the expected form");
    link.name_inputs(problem, inputs).remedy("please report this; --strip-debug avoids it")
}
