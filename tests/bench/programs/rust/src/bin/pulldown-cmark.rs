//! Renders Markdown as HTML.

use driver::{Checksum, Random, rounds};
use pulldown_cmark::{Options, Parser, html};

fn block(random: &mut Random) -> String {
    let word = random.word();
    let phrase = random.text(4);
    let line = random.text(14);
    match random.below(7) {
        0 => format!("## {phrase}\n\n"),
        1 => format!("- {phrase}\n  1. *{word}* {line}\n  2. [x] {phrase}\n- `{word}`\n\n"),
        2 => format!("> {line}\n> **{phrase}** &amp; <b>{word}</b>\n\n"),
        3 => format!("```{word}\n{line} < {phrase}\n```\n\n"),
        4 => format!("| {word} | b |\n|---|--:|\n| {phrase} | ~~{word}~~ |\n\n"),
        5 => format!("[{phrase}][{word}] {line} [{word}](/{word} \"title\")\n\n[{word}]: /{word}\n\n"),
        _ => format!("{line}, \"{phrase}\" -- _{word}_\n{line}.\n\n"),
    }
}

fn main() {
    let mut random = Random::default();
    let mut checksum = Checksum::default();
    let document: String = (0..1000).map(|_| block(&mut random)).collect();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_SMART_PUNCTUATION;
    for _ in 0..rounds() {
        let mut page = String::new();
        html::push_html(&mut page, Parser::new_ext(&document, options));
        checksum.mix_bytes(page.as_bytes());
    }
    checksum.print();
}
