//! Frames of extended XYZ, as ASE and OVITO read them.

use std::io::{Result, Write};

use crate::system::{Atom, System};

const ELEMENTS: &str = "X H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn \
    Ga Ge As Se Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb \
    Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm \
    Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og";

/// Writes `atoms`, which are `system`'s at this step, with every digit, so a run can go on from them.
///
/// ASE takes only chemical symbols for species. Where a kind has another name, the species are
/// all `X`, and the names get a column of their own.
pub fn frame(
    out: &mut impl Write,
    system: &System,
    atoms: &[Atom],
    step: u64,
    time: f64,
) -> Result<()> {
    let are_elements =
        system.kinds.iter().all(|name| ELEMENTS.split(' ').any(|symbol| symbol == name));
    let names = if are_elements { "" } else { ":kind_name:S:1" };
    let [x, y, z] = system.sides;
    writeln!(out, "{}", atoms.len())?;
    write!(out, "Lattice=\"{x:?} 0.0 0.0 0.0 {y:?} 0.0 0.0 0.0 {z:?}\" ")?;
    write!(out, "Properties=species:S:1:pos:R:3:masses:R:1:momenta:R:3{names} ")?;
    writeln!(out, "pbc=\"T T T\" step={step} time={time:?}")?;
    for atom in atoms {
        let ([x, y, z], mass) = (atom.position, atom.mass);
        let [px, py, pz] = atom.velocity.map(|speed| speed * mass);
        let name = system.kinds[atom.kind as usize].as_str();
        let species = if are_elements { name } else { "X" };
        write!(out, "{species} {x:?} {y:?} {z:?} {mass:?} {px:?} {py:?} {pz:?}")?;
        if !are_elements {
            write!(out, " {name}")?;
        }
        writeln!(out)?;
    }
    out.flush()
}
