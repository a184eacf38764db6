//! LLVM's bitstream container: nested blocks of records, each a code and a list of integers.

pub mod codes;
mod cursor;
mod sink;

pub use cursor::{Block, BlockInfo, Cursor, Entry, Record};
pub use sink::Sink;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// How an abbreviation encodes one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Literal(u64),
    Fixed(u32),
    Vbr(u32),
    /// A length, then that many of the encoding that follows.
    Array,
    Char6,
    Blob,
}

/// Signed fields keep their sign in the low bit; "minus zero" stands for the minimum.
pub fn decode_signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 0 => (field >> 1) as i64,
        _ => -((field >> 1) as i64),
    }
}

pub fn encode_signed(value: i64) -> u64 {
    (value.unsigned_abs() << 1) | u64::from(value < 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signed_fields_survive_at_the_extremes() {
        for value in [0, 1, -1, i64::MAX, i64::MIN, i64::MIN + 1] {
            assert_eq!(decode_signed(encode_signed(value)), value);
        }
    }

    #[test]
    fn records_come_back_at_every_bit_offset() {
        let records: Vec<Vec<u64>> = (0..64).map(|shift| vec![1 << shift, u64::MAX >> shift, shift]).collect();
        let mut sink = Sink::default();
        sink.block(8, |sink| {
            records.iter().for_each(|fields| sink.record(7, fields));
            sink.blob_record(9, &[5], b"blob!");
        });
        let bytes = sink.finish();
        let info = BlockInfo::default();
        let mut record = Record::default();
        let Ok(Entry::Block(block)) = Cursor::top_level(&bytes, 0).next(&mut record) else { panic!("no block") };
        let mut cursor = Cursor::enter(&bytes, block, &info);
        for fields in &records {
            assert!(cursor.next_record(&mut record).unwrap());
            assert_eq!((record.code, &record.fields), (7, fields));
        }
        assert!(cursor.next_record(&mut record).unwrap());
        assert_eq!((record.code, &record.fields[..], record.blob), (9, &[5][..], &b"blob!"[..]));
        assert!(!cursor.next_record(&mut record).unwrap());
    }
}
