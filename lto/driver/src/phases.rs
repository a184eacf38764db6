//! One link's way from bitcode to objects.

use crate::generate::{Generated, generate};
use crate::link::Link;
use crate::query_store::CacheStore;
use crate::reasons::Reasons;
use crate::record::{self, Fingerprint, Record};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_lto_interface::{Input, Object, Request};
use ingot_passes::{Config, Output, Piece, QueryStore, Start, Store, with_cold_retry};
use std::io::Write;

pub struct Outcome {
    pub objects: Vec<Object>,
    /// The optimized program as bitcode, if [`Config::store`] asks for it.
    pub stored_modules: Vec<Vec<u8>>,
    /// The record of optimization remarks, as YAML.
    pub remarks: Vec<u8>,
}

pub fn run(link: &Link<'_>) -> Result<Outcome> {
    let Link { request, config, reporter, .. } = *link;
    let Some((cache, identity)) = link.usable_cache() else { return build(link, None, None, &mut false) };
    let fingerprint = &reporter.phase("hash inputs", || Fingerprint::new(identity, request, config));
    if let Some(objects) = replay(link, fingerprint) {
        return Ok(Outcome { objects, stored_modules: Vec::new(), remarks: Vec::new() });
    }
    let store = |start| CacheStore::new(link, cache, fingerprint, start);
    let mut has_printed = false;
    let mut attempt = |start| build(link, Some(fingerprint), Some(&store(start)), &mut has_printed);
    if store(Start::Warm).is_warm() { with_cold_retry(reporter, attempt) } else { attempt(Start::Cold) }
}

/// `has_printed` says that an earlier attempt has printed the optimizer's changes.
fn build(
    link: &Link<'_>,
    fingerprint: Option<&Fingerprint>,
    store: Option<&CacheStore<'_>>,
    has_printed: &mut bool,
) -> Result<Outcome> {
    let Link { request, output, reporter, .. } = *link;
    let earlier_warnings = reporter.warning_count();
    let Output { pieces, stored: stored_modules, changes, remarks, entries } = optimize(link, store)?;
    if !*has_printed {
        *has_printed = true;
        for change in changes {
            // A closed output stream is no reason to fail a link.
            let _ = writeln!(std::io::stdout(), "{change}");
        }
    }
    let mut record = link.reports.emit(remarks);
    check_self_contained(link, &pieces)?;
    // The fingerprint must describe what was optimized, or the entries and the record would mislead a later link.
    ingot_files::check_inputs()?;
    if let Some(store) = store {
        reporter.phase("write the query cache", || store.keep(entries));
    }
    let warnings = reporter.warnings_after(earlier_warnings);

    let reasons = match (fingerprint, link.usable_cache()) {
        (Some(fingerprint), Some((cache, _))) => {
            Some(Reasons::new(fingerprint, Record::latest(cache, output), request, reporter))
        }
        _ => None,
    };
    let type_links: Vec<_> = pieces.iter().map(|piece| piece.type_links().clone()).collect();
    let Generated { objects, keys, remarks } = generate(link, pieces, &type_links, reasons.as_ref())?;
    record.extend(remarks);

    if let Some(cache) = link.cache {
        match (link.generator.identity(), fingerprint, keys) {
            (Err(reason), ..) => reporter.remark(format!("cache: {reason}")),
            (Ok(_), Some(fingerprint), Some(keys)) => {
                let objects =
                    keys.into_iter().zip(&objects).map(|(key, object)| (key, object.inputs.clone())).collect();
                let record = Record {
                    fingerprint: fingerprint.clone(),
                    objects,
                    type_links,
                    warnings,
                    names: record::names(request),
                };
                record.write(cache, output);
            }
            _ => {}
        }
    }
    Ok(Outcome { objects, stored_modules, remarks: record })
}

/// The objects of an earlier link of the same bitcode.
fn replay(link: &Link<'_>, fingerprint: &Fingerprint) -> Option<Vec<Object>> {
    let Link { request, config, output, reporter, .. } = *link;
    if config.observes_passes() || config.save_temps {
        return None;
    }
    let cache = link.cache?;
    let objects = reporter.phase("look for the whole link", || fingerprint.replay(cache, request, reporter))?;
    fingerprint.make_latest(cache, output);
    reporter.count("partitions reused", objects.len());
    reporter.remark("cache: the same bitcode was linked before, so the optimizer did not run".into());
    Some(objects)
}

/// All IR is freed by the time that it returns.
fn optimize(link: &Link<'_>, store: Option<&CacheStore<'_>>) -> Result<Output> {
    let Link { request, generator, reporter, .. } = *link;
    let bitcode = link.upgrader.upgrade_all(&request.inputs)?;
    link.upgrader.llvm.end_idle_workers();
    let inputs = request.inputs.iter().zip(&bitcode).map(|(input, bytes)| Input { bytes, ..*input });
    let program = &Request { inputs: inputs.collect(), ..*request };
    let share_types = !request.strip_debug && generator.can_share_types();
    let config = &Config { share_types, ..link.config.clone() };
    let store = store.map(|store| store as &dyn Store);
    reporter.phase("optimize", || ingot_passes::optimize(program, config, generator, reporter, store))
}

/// Stored bitcode is compiled again elsewhere, where it must need no other file.
fn check_self_contained(link: &Link<'_>, pieces: &[Piece]) -> Result<()> {
    if !link.is_sealed && !link.config.store {
        return Ok(());
    }
    for piece in pieces {
        if let Piece::New(partition) = piece
            && !partition.is_self_contained
        {
            let problem = Diagnostic::new(
                "stored bitcode may have no assembly that includes a file, and none that Ingot cannot model",
            );
            return Err(link.name_inputs(problem, &partition.inputs).remedy("compile that file without -flto").into());
        }
    }
    Ok(())
}
