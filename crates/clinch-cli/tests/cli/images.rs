//! Images and samplers.

use crate::support::{Folder, npy};

const SOURCE: &str = "
kernel void blend(read_only image2d_t in, sampler_t how, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, how, (float2)(at.x + 1.0f, at.y + 0.5f)));
}
kernel void pick(read_only image3d_t in, global uint4* out) { *out = read_imageui(in, (int4)(1, 0, 1, 0)); }
kernel void peek(read_only image3d_t in, global int4* out) { *out = read_imagei(in, (int4)0); }";

const BLEND: &str = "run k.cl blend --global 2,1 in=@in.npy out=zeros:2,1";

fn folder() -> Folder {
    let folder = Folder::with(SOURCE);
    folder
        .write("in.npy", npy("'<f4'", "(1, 2, 4)", &[0f32, 2.0, 4.0, 6.0, 10.0, 10.0, 10.0, 10.0]));
    folder
}

#[test]
fn images_are_sampled_printed_and_saved() {
    let folder = folder();
    assert_eq!(
        folder.out(&format!("{BLEND} how=sampler:linear --save out=out.npy")),
        "out: 2 × 1 × float4, saved to out.npy\n  [0]  [5.0, 6.0, 7.0, 8.0]\n  [1]  [10.0, 10.0, 10.0, 10.0]\n"
    );
    assert_eq!(
        folder.read("out.npy"),
        npy("'<f4'", "(1, 2, 4)", &[5f32, 6.0, 7.0, 8.0, 10.0, 10.0, 10.0, 10.0])
    );
    assert_eq!(
        folder.json(&format!("{BLEND} how=sampler:nearest,clamp --repeat 2")),
        r#"{"out":[10.0,10.0,10.0,10.0,0.0,0.0,0.0,0.0]}"#
    );
    folder.write("v.npy", npy("'|u1'", "(2, 1, 3, 4)", &(0..24).collect::<Vec<u8>>()));
    assert_eq!(
        folder.json("run k.cl pick --global 1 in=@v.npy out=zeros:1"),
        r#"{"out":[16,17,18,19]}"#
    );
}

#[test]
fn faulty_images_and_samplers_are_refused() {
    let folder = folder();
    let reason = |settings| folder.reason(&format!("{BLEND} how=sampler:{settings}"));
    assert_eq!(reason("repeat"), "repeating is undefined for pixel coordinates; add `normalized`");
    assert_eq!(
        reason("linear,nearest"),
        "`nearest` follows another setting of its kind; remove one"
    );
    assert!(reason("cubic").starts_with("`cubic` is not a setting; choose from `nearest`, "));

    folder.write("in.npy", npy("'<f4'", "(1, 1, 3)", &[0f32; 3]));
    assert_eq!(
        reason("linear"),
        "was given float32 of shape (1, 1, 3); give float32, float16 or integers of up to 32 bits, \
         in 2 dimensions and optionally a last one of 1, 2 or 4 channels"
    );
    folder.write("in.npy", npy("'|u1'", "(1, 1, 4)", &[0u8; 4]));
    assert_eq!(
        folder.headline(&format!("{BLEND} how=sampler:nearest")),
        "cannot launch `blend`: `in` has `Rgba<u8>` pixels, for which `read_imagef` is undefined; \
         call `read_imageui`, or use an image with float32 or float16 channels"
    );
    folder.write("v.npy", npy("'<f4'", "(2, 1, 1, 4)", &[0f32; 8]));
    for (kernel, dtypes) in [("pick", "uint8, uint16 or uint32"), ("peek", "int8, int16 or int32")]
    {
        let fault = folder.headline(&format!("run k.cl {kernel} --global 1 in=@v.npy out=zeros:1"));
        assert!(fault.ends_with(&format!("an image with {dtypes} channels")), "{fault}");
    }
}
