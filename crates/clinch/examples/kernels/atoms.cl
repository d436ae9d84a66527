#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define KINDS 2

/// Sums the energy of atoms in a harmonic trap, into one partial sum a work-group.
///
/// An atom is its position and, in `w`, its kind. A row of `traps` holds one kind's centre in
/// `s012` and its stiffness along each axis in `s456`.
///
/// @clinch len(atoms) >= n, len(traps) >= KINDS
/// @clinch len(partial) >= num_groups, len(scratch) >= local_size
kernel void energy(global const double4* atoms, constant double8* traps, global double* partial,
                   local double* scratch, uint n) {
    size_t i = get_global_id(0), lane = get_local_id(0);
    scratch[lane] = 0.0;
    if (i < n) {
        double8 trap = traps[clamp(convert_int_sat(atoms[i].w), 0, KINDS - 1)];
        double3 offset = atoms[i].xyz - trap.s012;
        scratch[lane] = 0.5 * dot(trap.s456, offset * offset);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0) {
        double sum = 0.0;
        for (size_t j = 0; j < get_local_size(0); j++)
            sum += scratch[j];
        partial[get_group_id(0)] = sum;
    }
}
