// process CASE FIRST: the ways in which a program launches, waits and ends.

#include "host.h"
#include <pthread.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <unistd.h>

static int first;

static void* in_thread(void* program) {
    cl_kernel gather = kernel_of(program, "gather");
    cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
    prepare(gather, first);
    for (int i = 0; i < 50; i++) OK(launch(i % 2 ? own : queue, gather, 4));
    OK(clFinish(own));
    OK(clReleaseCommandQueue(own));
    return NULL;
}

static void CL_CALLBACK release_queue(cl_event event, cl_int status, void* done) {
    OK(clReleaseCommandQueue(queue));
    sem_post(done);
}

static long peak_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static __attribute__((noinline)) void innocent(cl_kernel gather) {
    prepare(gather, 0);
    OK(launch(queue, gather, 4));
}

static __attribute__((noinline)) void guilty(cl_kernel gather) {
    prepare(gather, first);
    OK(launch(queue, gather, 4));
}

int main(int argc, char** argv) {
    size_t items = 4;
    cl_event event;
    first = argc > 2 ? atoi(argv[2]) : 0;
    start();
    // It is kept: Intel's runtime refuses a released program, though a kernel still holds it.
    cl_program kept = from_source(GATHER);
    OK(clBuildProgram(kept, 0, NULL, "", NULL, NULL));
    cl_kernel gather = kernel_of(kept, "gather");
    cl_mem out = prepare(gather, first);

    CASE("once") run(gather, first);
    CASE("fail") return run(gather, first), 7;
    CASE("no-wait") OK(launch(queue, gather, 4));
    CASE("two-places") innocent(gather), guilty(gather), innocent(gather), OK(clFinish(queue));
    CASE("crash") {
        OK(clEnqueueNDRangeKernel(queue, gather, 1, NULL, &items, NULL, 0, NULL, &event));
        OK(clWaitForEvents(1, &event));
        abort();
    }
    CASE("hang") {
        OK(launch(queue, gather, 4));
        for (;;) pause();
    }
    CASE("repeat") {
        long early = 0;
        for (int round = 0; round < 20; round++) {
            for (int i = 0; i < 1000; i++) OK(launch(queue, gather, 4));
            OK(clFinish(queue));
            if (round == 4) early = peak_kib();
        }
        printf("%ld\n", peak_kib() - early);
    }
    CASE("threads") {
        cl_program program;
        pthread_t threads[4];
        OK(clGetKernelInfo(gather, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, in_thread, program);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
        OK(clFinish(queue));
    }
    CASE("user-event") {
        cl_event gate = clCreateUserEvent(context, NULL);
        OK(clEnqueueNDRangeKernel(queue, gather, 1, NULL, &items, NULL, 0, NULL, &event));
        OK(clEnqueueNDRangeKernel(queue, gather, 1, NULL, &items, NULL, 1, &gate, NULL));
        OK(clWaitForEvents(1, &event));
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
        show(out, 4);
    }
    CASE("callback") {
        cl_kernel slow = build("kernel void slow(global uint* x) {\n"
                               "    uint r = *x;\n"
                               "    for (int i = 0; i < 20000000; i++) r = r * r + i;\n"
                               "    *x = r;\n"
                               "}\n", "", "slow");
        static sem_t done;
        sem_init(&done, 0, 0);
        SET(slow, 0, out);
        run(gather, first);
        OK(clEnqueueTask(queue, slow, 0, NULL, &event));
        OK(launch(queue, gather, 4));
        OK(clFlush(queue));
        alarm(60);
        OK(clSetEventCallback(event, CL_COMPLETE, release_queue, &done));
        sem_wait(&done);
    }
    CASE("out-of-order") {
        cl_command_queue any = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
        OK(launch(any, gather, 4));
        OK(clFinish(any));
        show(out, 4);
    }
    CASE("contexts") {
        run(gather, first);
        start();
        run(build(GATHER, "", "gather"), first);
    }
    CASE("platforms") {
        cl_platform_id platforms[16];
        cl_uint count;
        OK(clGetPlatformIDs(16, platforms, &count));
        for (cl_uint p = 0; p < count; p++) {
            char name[1024];
            OK(clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof name, name, NULL));
            puts(name);
        }
    }
    CASE("random") {
        srand(7);
        printf("%d\n", rand());
        run(gather, first);
        printf("%d\n", rand());
    }
    CASE("task") {
        OK(clEnqueueTask(queue, gather, 0, NULL, NULL));
        show(out, 1);
    }
    CASE("itself") {
        char source[sizeof GATHER];
        cl_program program;
        cl_uint count;
        OK(clGetKernelInfo(gather, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
        run(gather, first);
        OK(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL));
        OK(clGetKernelInfo(gather, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
        printf("%u %d\n", count, strcmp(source, GATHER));
    }
    return 0;
}
