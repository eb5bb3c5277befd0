/* Preloaded into any subnet manager, it notes what is sent, as five 64-bit numbers in the file $WEFT_METER. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>
#include <infiniband/umad_types.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Times are microseconds of the system's clock. */
static struct { _Atomic int64_t smps, last_smp, longest_silence, last_table_write, table_writes; } * readings;

static int (*real_send)(int, int, void*, int, int, int);

__attribute__((constructor)) static void open_meter(void) {
    const char* path = getenv("WEFT_METER");
    const int file = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file < 0 || ftruncate(file, sizeof *readings) != 0) abort();
    readings = mmap(NULL, sizeof *readings, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    *(void**)&real_send = dlsym(RTLD_NEXT, "umad_send");
    if (readings == MAP_FAILED || !real_send) abort();
}

int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
    const struct umad_hdr* header = umad_get_mad(umad);
    if (header->mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE) {
        struct timespec clock;
        clock_gettime(CLOCK_REALTIME, &clock);
        const int64_t now = clock.tv_sec * INT64_C(1000000) + clock.tv_nsec / 1000;
        const int64_t before = atomic_exchange(&readings->last_smp, now);
        if (readings->smps++ > 0 && now - before > readings->longest_silence) readings->longest_silence = now - before;
        if (header->method == UMAD_METHOD_SET && be16toh(header->attr_id) == UMAD_SM_ATTR_LINEAR_FT) {
            readings->last_table_write = now;
            ++readings->table_writes;
        }
    }
    return real_send(portid, agentid, umad, length, timeout_ms, retries);
}
