//! What a kernel may do with a pointer to a bundle.

use crate::parse;

/// The errors of a kernel with this body.
fn errors(body: &str) -> Vec<String> {
    let source = format!(
        "typedef struct {{ int s; }} Plain;
         typedef struct {{ global int* p; global Plain* q; global int* rows[2]; int n; int a[2]; int2 v; Plain in; }} S;
         #define AT(bundle, i) ((bundle)->p[i])
         kernel void k(global const S* s, global int* out, Plain other) {{ {body} }}"
    );
    let diagnostics = parse(&[("main.cl", source.as_str())]).diagnostics;
    diagnostics.into_iter().map(|fault| fault.message).collect()
}

#[test]
fn reading_fields_and_writing_through_them_is_allowed() {
    for body in [
        "s->p[0] = s->n; s->p[1]++; ++s->p[1]; *s->p = 1; *(s->p + 1) += 2; (*s->p)++;",
        "AT(s, 0) = 1; s->q->s = 1; s->rows[s->n][0] = 1; *s->rows[0] = 1;",
        "atomic_inc(&s->p[s->n]); atomic_inc(s->p); atomic_inc(&s->q->s);",
        "*out = (*out + 1) & s->n; *out = 3 & s->n; *out = sizeof(int) & s->n; *out = s->n <= 2;",
        "*out = s->a[1] + s->v.x + s->in.s + sizeof s->a + sizeof(s->a) + other.s;",
        "{ int s = 1; *out = s; } for (int s = 0; s < 2; s++) out[s] = 0;",
        "{ global int* s = out; *s = 1; } { int i = 0, s = 1; out[i] = s; }",
        "*(global char*)s->p = 1; *(global char*)(s->p) += 1; if (*out) (s)->p[0] = 1;",
        "enum { A, B } e = A; int2 w = (int2)(1, s->n), u[] = { 1, s->n }; *out = *s->a + s->v[0];",
        "for (int s = 0; s < 2; s++) if (s) out[s] = 0; else out[s] = 1;",
        "(*s).p[0] = 1; (void)s; if (s->n) ++*out; s: goto s;",
    ] {
        assert_eq!(errors(body), [""; 0], "{body}");
    }
}

#[test]
fn any_other_use_is_an_error() {
    for (problem, bodies) in [
        (
            "only read its fields",
            &[
                "s[1].p[0] = 1;",
                "f(s);",
                "s++;",
                "f(1, s);",
                "*out = s->a[f(s)];",
                "{ int s; } S copy = *s;",
                "for (int s;;) {} f(s);",
            ][..],
        ),
        (
            "cannot change its fields",
            &[
                "s->n = 1;",
                "s->n++;",
                "--s->a[0];",
                "(s->v).x += 1;",
                "s->p = out;",
                "*s->a = 1;",
                "*s->p++ = 1;",
            ],
        ),
        ("address of a field", &["atomic_inc(&s->n);", "f(s->a);", "f((global int*)&s->in);"]),
    ] {
        for body in bodies {
            let errors = errors(body);
            assert!(errors.len() == 1 && errors[0].contains(problem), "{body}: {errors:?}");
        }
    }
}
