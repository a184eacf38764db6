//! Gives a global the linkage that it has after this link, and the facts that follow from that.

use super::symbols::Entry;
use crate::engine::{Facts, Interface};
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{Context, Linkage, UnnamedAddr, Visibility};

pub fn settle_linkage(context: &Context, global: &mut Interface, facts: &mut Facts, entry: &Entry) {
    let resolution = entry.resolution;
    facts.was_local = global.linkage.is_local();
    facts.was_odr = global.linkage.is_odr();
    facts.intrinsic = Intrinsic::of(context, global);
    global.unnamed_addr = entry.unnamed_addr.unwrap_or(UnnamedAddr::None);
    global.visibility = entry.visibility;
    if entry.defined {
        global.dso_local &= !resolution.redefined;
    }
    global.dso_local |= resolution.final_definition && !resolution.redefined;
    if !entry.defined {
        global.linkage = if entry.strongly_referenced { Linkage::External } else { Linkage::ExternalWeak };
    } else if !facts.was_local && !entry.is_needed_outside() && facts.used.is_none() {
        global.linkage = Linkage::Internal;
    } else if resolution.redefined {
        global.linkage = Linkage::Weak;
    } else {
        global.linkage = match global.linkage {
            // These may be dropped when unused, but the user is in another object.
            Linkage::LinkOnce => Linkage::Weak,
            Linkage::LinkOnceOdr => Linkage::WeakOdr,
            other => other,
        };
    }
    if global.linkage.is_local() {
        global.visibility = Visibility::Default;
        global.dll_storage = 0;
        if global.unnamed_addr == UnnamedAddr::Local {
            global.unnamed_addr = UnnamedAddr::Global;
        }
    }
    global.dso_local |= global.linkage.is_local()
        || global.visibility != Visibility::Default && global.linkage != Linkage::ExternalWeak;
    facts.exact = entry.defined
        && !entry.is_rebound
        && global.linkage != Linkage::Common
        && (global.linkage.is_local() || resolution.final_definition && !resolution.redefined);
    facts.immutable = global.variable().is_some_and(|variable| {
        variable.constant
            && !variable.externally_initialized
            && (facts.exact || entry.defined && global.linkage.is_odr())
    });
}
