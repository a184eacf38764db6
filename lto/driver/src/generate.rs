//! Gets each partition's object: from the cache, from other machines, or from libLLVM here.

use crate::key::Key;
use crate::link::Link;
use crate::reasons::Reasons;
use crate::schedule::{self, Cost};
use crate::task::{Keys, Task};
use crate::{Object, lines, remote, shared_types};
use ingot_bitcode::write::Placeholders;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_files::write_file;
use ingot_llvm::Compiled;
use ingot_passes::{Partition, Piece, Reused, TypeLinks};
use rayon::prelude::*;

/// A partition on its way to being an object.
struct Slot {
    key: Key,
    /// The key of the object as libLLVM makes it, with its placeholders.
    code_key: Key,
    placeholders: Placeholders,
    inputs: Vec<usize>,
    is_self_contained: bool,
    /// Present until the partition is compiled, or handed to the threads that will.
    task: Option<Task>,
    compiled: Option<Result<Compiled>>,
}

impl Link<'_> {
    /// Returns each object with its key.
    pub fn generate(
        &self,
        pieces: Vec<Piece>,
        links: &[TypeLinks],
        reasons: Option<&Reasons>,
    ) -> Result<Vec<(Key, Object)>> {
        let reporter = self.backend.reporter;
        let slots = pieces.into_par_iter().enumerate().map(|(number, piece)| match piece {
            Piece::New(partition) => self.look_up(number, partition, reasons),
            Piece::Reused(reused) => Ok(self.reuse(reused)),
        });
        let mut slots = Error::gather(reporter.phase("look for partitions", || slots.collect::<Vec<_>>()))?;
        if self.backend.settings.distribution.distributor.is_some() {
            reporter.phase("distribute", || self.compile_remotely(&mut slots));
        }
        self.compile_locally(&mut slots)?;
        let objects = Error::gather(slots.into_iter().map(|slot| {
            let compiled = slot.compiled.expect("every task has been run")?;
            compiled.warnings.iter().for_each(|warning| reporter.warn(warning));
            Ok((slot.key, Object { bytes: compiled.object, inputs: slot.inputs }))
        }))?;
        let (keys, mut objects): (Vec<Key>, Vec<Object>) = objects.into_iter().unzip();
        if let Err(number) = shared_types::join(&mut objects, links) {
            return Err(self.unexpected_debug_info(&objects[number].inputs).into());
        }
        for (number, object) in objects.iter().enumerate() {
            self.save(number, "o", &object.bytes)?;
        }
        Ok(keys.into_iter().zip(objects).collect())
    }

    fn unexpected_debug_info(&self, inputs: &[usize]) -> Diagnostic {
        let problem = Diagnostic::new("internal error: libLLVM's debug info is not of the expected form");
        let names = inputs.iter().map(|&input| format!("in {}", self.request.inputs[input].name));
        names.fold(problem, Diagnostic::place).remedy("please report this; --strip-debug avoids it")
    }

    fn reuse(&self, Reused { key, object, inputs, .. }: Reused) -> Slot {
        self.backend.reporter.count("partitions reused", 1);
        let key = key.into();
        let compiled = Some(Ok(Compiled { object, warnings: Vec::new() }));
        Slot {
            key,
            code_key: key,
            placeholders: Placeholders::default(),
            inputs,
            is_self_contained: true,
            task: None,
            compiled,
        }
    }

    fn look_up(&self, number: usize, mut partition: Partition, reasons: Option<&Reasons>) -> Result<Slot> {
        let names: Vec<&str> = partition.inputs.iter().map(|&input| self.request.inputs[input].name).collect();
        let inputs = partition.inputs.clone();
        let is_self_contained = partition.is_self_contained;
        let cache = self.cache();
        let tools = cache.map_or_else(Key::of_ingot, |(_, tools)| tools);
        let Keys { code: code_key, object: key } = Keys::of(&partition, tools, &self.target);
        let placeholders = std::mem::take(&mut partition.placeholders);
        let task = Task::new(names.join(", "), partition);
        self.save(number, "bc", task.bitcode())?;
        let mut slot =
            Slot { key, code_key, placeholders, inputs, is_self_contained, task: Some(task), compiled: None };
        let Some(((cache, _), reasons)) = cache.zip(reasons) else { return Ok(slot) };
        let quiet = |object| Ok(Compiled { object, warnings: Vec::new() });
        let outcome = match cache.read(key) {
            _ if !is_self_contained => "partitions rebuilt: their assembly may read other files",
            Ok(object) => {
                slot.compiled = Some(quiet(object));
                "partitions reused"
            }
            Err(miss) => match (key != code_key).then(|| cache.read(code_key)) {
                Some(Ok(object)) => {
                    self.restore_lines(&mut slot, quiet(object));
                    "partitions reused with new line numbers"
                }
                _ => reasons.of(miss, key, &slot.inputs),
            },
        };
        slot.task.take_if(|_| slot.compiled.is_some());
        self.backend.reporter.count(outcome, 1);
        Ok(slot)
    }

    fn compile_remotely(&self, slots: &mut [Slot]) {
        let wanted: Vec<&mut Slot> =
            slots.iter_mut().filter(|slot| slot.task.is_some() && slot.is_self_contained).collect();
        let tasks: Vec<&Task> = wanted.iter().flat_map(|slot| &slot.task).collect();
        let results = remote::distribute(self, &tasks);
        for (slot, compiled) in wanted.into_iter().zip(results).filter_map(|(slot, compiled)| Some((slot, compiled?))) {
            self.backend.reporter.count("partitions compiled by the distributor", 1);
            slot.task = None;
            self.finish(slot, Ok(compiled));
        }
    }

    fn compile_locally(&self, slots: &mut [Slot]) -> Result<()> {
        let jobs = slots.iter_mut().filter_map(|slot| {
            let task = slot.task.take()?;
            Some((Cost { weight: task.weight, memory: task.memory() }, (task, slot)))
        });
        let jobs: Vec<_> = jobs.collect();
        if jobs.is_empty() {
            return Ok(());
        }
        // In this order, libLLVM's pages stay out of the optimizer's peak of memory.
        schedule::release_free_memory();
        let llvm = self.library.load()?;
        self.progress.expect(jobs.iter().map(|(cost, _)| cost.weight).sum());
        let compile = |(task, slot): (Task, &mut Slot)| {
            let _span = self.backend.reporter.span("compile partition", || task.name.clone());
            self.finish(slot, task.compile(llvm, &self.target));
            self.progress.advance(task.weight);
        };
        self.backend.reporter.phase("generate code", || self.backend.workers().run(jobs, compile)).map(drop)
    }

    fn finish(&self, slot: &mut Slot, compiled: Result<Compiled>) {
        self.store(slot, slot.code_key, &compiled);
        match slot.placeholders.is_empty() {
            true => slot.compiled = Some(compiled),
            false => self.restore_lines(slot, compiled),
        }
    }

    fn restore_lines(&self, slot: &mut Slot, mut compiled: Result<Compiled>) {
        let messages = compiled.as_mut().map_or_else(|error| &mut error.0, |compiled| &mut compiled.warnings);
        messages.iter_mut().for_each(|message| lines::restore_in_message(message, &slot.placeholders));
        let restored = compiled.and_then(|compiled| {
            let object = lines::restore(compiled.object, &slot.placeholders)
                .ok_or_else(|| self.unexpected_debug_info(&slot.inputs))?;
            Ok(Compiled { object, ..compiled })
        });
        self.store(slot, slot.key, &restored);
        slot.compiled = Some(restored);
    }

    /// Stores an object at once, so that an interrupted link loses little. Warnings must be seen again, so an object
    /// with any is not stored.
    fn store(&self, slot: &Slot, key: Key, compiled: &Result<Compiled>) {
        if let (Some((cache, _)), Ok(compiled)) = (self.cache(), compiled)
            && slot.is_self_contained
            && compiled.warnings.is_empty()
        {
            cache.write(key, &compiled.object);
        }
    }

    /// Keeps an intermediate file beside the output, if asked to.
    fn save(&self, number: usize, extension: &str, bytes: &[u8]) -> Result<()> {
        let mut path = self.backend.output.as_os_str().to_owned();
        path.push(format!(".lto.{number}.{extension}"));
        if self.backend.config.save_temps { write_file(path.as_ref(), bytes) } else { Ok(()) }
    }
}
