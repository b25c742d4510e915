//! The input as bytes with line numbers. It never asks for more than the caller does, who may be waiting for an answer.

use std::io::{self, BufRead, BufReader, Chain, Cursor, ErrorKind, Read};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::LARGEST_STEP;

type Decoded<R> = BufReader<DecodeReaderBytes<Chain<Cursor<Vec<u8>>, R>, Vec<u8>>>;

pub(super) struct Source<R> {
    /// Until the first byte is asked for.
    raw: Option<R>,
    decoded: Option<Decoded<R>>,
    buffer: Vec<u8>,
    at: usize,
    /// How much of the buffer is being read for the second time.
    repeated: usize,
    line: u64,
    after_return: bool,
    failure: Option<io::Error>,
}

impl<R: Read> Source<R> {
    pub fn new(input: R) -> Self {
        let (raw, buffer) = (Some(input), Vec::new());
        Self { raw, decoded: None, buffer, at: 0, repeated: 0, line: 1, after_return: false, failure: None }
    }

    pub fn line(&self) -> u64 {
        self.line
    }

    /// A failure to read looks like the end until this is asked.
    pub fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }

    pub fn peek(&mut self) -> Option<u8> {
        if self.at == self.buffer.len()
            && let Err(error) = self.fill()
        {
            (self.failure, self.decoded) = (Some(error), None);
        }
        self.buffer.get(self.at).copied()
    }

    pub fn take(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.at += 1;
        self.line += u64::from(byte == b'\r' || byte == b'\n' && !self.after_return);
        self.after_return = byte == b'\r';
        Some(byte)
    }

    pub fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        while self.peek().is_some_and(&wanted) {
            self.take();
        }
    }

    /// Moves what is at hand to `out`, up to a line break or a byte that ends the run.
    pub fn take_run(&mut self, out: &mut Vec<u8>, ends: impl Fn(u8) -> bool) {
        let rest = &self.buffer[self.at..];
        let length = rest.iter().position(|&byte| is_break(byte) || ends(byte)).unwrap_or(rest.len());
        out.extend_from_slice(&rest[..length]);
        self.at += length;
        self.after_return &= length == 0;
    }

    /// Leaves the line break, and drops what no step could hold.
    pub fn rest_of_line(&mut self) -> Vec<u8> {
        let line = self.start_of_line();
        while !self.start_of_line().is_empty() {}
        line
    }

    /// Stops after more than a step could hold, since a line may have no end.
    pub fn start_of_line(&mut self) -> Vec<u8> {
        let mut line = Vec::new();
        while line.len() <= LARGEST_STEP && self.peek().is_some_and(|byte| !is_break(byte)) {
            self.take_run(&mut line, |_| false);
        }
        line.truncate(LARGEST_STEP + 1);
        line
    }

    /// Reads `bytes` again, as starting on `line`.
    pub fn put_back(&mut self, mut bytes: Vec<u8>, line: u64) {
        (self.repeated, self.line, self.after_return) = (bytes.len(), line, false);
        bytes.extend_from_slice(&self.buffer[self.at..]);
        (self.buffer, self.at) = (bytes, 0);
    }

    pub fn is_repeating(&self) -> bool {
        self.at < self.repeated
    }

    fn fill(&mut self) -> io::Result<()> {
        (self.at, self.repeated) = (0, 0);
        self.buffer.clear();
        if let Some(raw) = self.raw.take() {
            self.decoded = Some(decode(raw)?);
        }
        while let Some(decoded) = &mut self.decoded {
            match decoded.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
                // A terminal would wait for a second end.
                Ok([]) => self.decoded = None,
                Ok(bytes) => {
                    self.buffer.extend_from_slice(bytes);
                    decoded.consume(self.buffer.len());
                }
            }
            break;
        }
        Ok(())
    }
}

fn decode<R: Read>(mut raw: R) -> io::Result<Decoded<R>> {
    let mut start = Vec::new();
    raw.by_ref().take(2).read_to_end(&mut start)?;
    let unmarked = match start[..] {
        [1..=0x7f, 0] => Some(UTF_16LE),
        [0, 1..=0x7f] => Some(UTF_16BE),
        _ => None,
    };
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(unmarked).utf8_passthru(true).strip_bom(true);
    Ok(BufReader::with_capacity(1 << 16, builder.build(Cursor::new(start).chain(raw))))
}

pub(super) fn is_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}
