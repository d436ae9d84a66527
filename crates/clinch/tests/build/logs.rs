//! Build errors point at the user's own files and lines.

use clinch::{Buffer, ErrorKind};

use crate::{assert_mentions, device, open};

#[test]
fn errors_keep_their_file_line_and_column() {
    let main = "\u{feff}#include \"a header.h\"
#ifdef NEVER
#include \"a header.h\"
#include \"unread.h\"
#endif
constant int early = after_skipped_include;
typedef struct { global int* p; } S;
kernel void k(S s,
              int n) { s.p[0] = beside_bundle; }
#define WHOLE kernel void w(S s) { s.p[0] = inside_macro; }
WHOLE
kernel void last(global int* p) { p[0] = at_end; }";
    let header = "#pragma once\r\n// A comment.\r\nint f(void) { return in_header; }\r\n";
    let error =
        open(&[("main.cl", main), ("a header.h", header), ("unread.h", "\n\n\n")]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Build);
    let text = error.to_string();
    for (place, name) in [
        ("a header.h:3:22: error", "in_header"),
        ("main.cl:6:22: error", "after_skipped_include"),
        ("main.cl:9:", "beside_bundle"),
        ("main.cl:11:", "inside_macro"),
        ("main.cl:12:42: error", "at_end"),
    ] {
        let is_reported = |line: &str| line.contains(place) && line.contains(name);
        assert!(text.lines().any(is_reported), "{name} at {place}:\n{text}");
    }
    for leak in ["tempfile", "input.cl", "<kernel>", "<clinch>"] {
        assert!(!text.contains(leak), "{leak}:\n{text}");
    }
}

#[test]
fn a_missing_include_fails_only_the_device_that_reaches_it() {
    let build = |name| {
        let main = format!("\n#ifdef {name}\n#include \"absent.h\"\n#endif\nkernel void k() {{}}");
        open(&[("main.cl", &main)])
    };
    assert_mentions(&build("__INT_MAX__").unwrap_err(), &["main.cl:3:", "absent.h"]);
    build("NEVER").unwrap();
}

#[test]
fn the_device_picks_among_embedded_includes() {
    let main = "#ifdef __INT_MAX__
#include \"device.h\"
#else
#include \"host.h\"
#endif
#define QUOTE(name) #name
#include QUOTE(ping.h)
#include \"common.h\"
kernel void k(global int* out) { out[0] = CHOICE; out[1] = common(); out[2] = ping() + pong(); out[3] = GIVEN; }";
    let program = open(&[
        ("main.cl", main),
        ("device.h", "#include \"common.h\"\n#define CHOICE 1"),
        ("host.h", "#include \"common.h\"\n#define CHOICE 2"),
        ("common.h", "#pragma once\nint common(void) { return 3; } // No newline follows."),
        ("ping.h", "#ifndef PING\n#define PING\n#include \"pong.h\"\nint ping(void) { return 10; }\n#endif"),
        ("pong.h", "#pragma once\n#include \"ping.h\"\nint pong(void) { return 20; }"),
    ])
    .unwrap();
    let mut out = Buffer::<i32>::zeroed(&device(), 4).unwrap();
    program.kernel("k").unwrap().launch(1, (&mut out,)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [1, 3, 30, 7]);
}
