// The C library's functions that lead to RDMA devices. Each is defined under a name of ours and exported under the
// library's, so that no header's declaration of it gets in the way.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <sys/ioctl.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>

#include "tools/weft-sim/preload/devices.hpp"

/// The C library's own `name`, which has the type of our wrapper.
#define NEXT(name)                                                                                  \
    ([] {                                                                                           \
        static const auto next = reinterpret_cast<decltype(&wrap_##name)>(dlsym(RTLD_NEXT, #name)); \
        return next;                                                                                \
    }())

#define WRAPPER(Result, name, ...)                                                 \
    [[gnu::visibility("default")]] Result wrap_##name(__VA_ARGS__) __asm__(#name); \
    Result wrap_##name(__VA_ARGS__)

namespace weft::sim::preload {
namespace {

/// Calls `use` with the path that `path` stands for.
template <typename Use>
auto redirected(const char* path, Use use) {
    const std::optional<std::string> simulated = simulated_path(path);
    return use(simulated ? simulated->c_str() : path);
}

/// The empty path names no file.
template <typename Open>
auto guarded(int directory, const char* path, Open open) {
    return redirected(path, [&](const char* target) { return open(is_real_device(directory, target) ? "" : target); });
}

template <typename Open>
int open_anything(int directory, const char* path, int flags, Open open) {
    const std::optional<int> device = open_device(path, flags);
    return device ? *device : guarded(directory, path, open);
}

bool takes_mode(int flags) { return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE; }

}  // namespace

// The C library dictates these. NOLINTBEGIN(modernize-avoid-variadic-functions)
WRAPPER(int, openat64, int directory, const char* path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open_anything(directory, path, flags,
                         [&](const char* target) { return NEXT(openat64)(directory, target, flags, mode); });
}

#define OPEN_WITH_MODE(name, directory, ...)                              \
    WRAPPER(int, name, __VA_ARGS__, int flags, ...) {                     \
        va_list rest;                                                     \
        va_start(rest, flags);                                            \
        const mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0; \
        va_end(rest);                                                     \
        return wrap_openat64(directory, path, flags, mode);               \
    }
OPEN_WITH_MODE(open, AT_FDCWD, const char* path)
OPEN_WITH_MODE(open64, AT_FDCWD, const char* path)
OPEN_WITH_MODE(openat, directory, int directory, const char* path)
// NOLINTEND(modernize-avoid-variadic-functions)

// What fortified programs call. NOLINTBEGIN(bugprone-reserved-identifier)
WRAPPER(int, __open_2, const char* path, int flags) { return wrap_openat64(AT_FDCWD, path, flags, 0); }
WRAPPER(int, __open64_2, const char* path, int flags) { return wrap_openat64(AT_FDCWD, path, flags, 0); }
WRAPPER(int, __openat_2, int directory, const char* path, int flags) {
    return wrap_openat64(directory, path, flags, 0);
}
WRAPPER(int, __openat64_2, int directory, const char* path, int flags) {
    return wrap_openat64(directory, path, flags, 0);
}
WRAPPER(ssize_t, __read_chk, int descriptor, void* buffer, std::size_t size, std::size_t room) {
    return size <= room && is_device(descriptor) ? read_device(descriptor, buffer, size)
                                                 : NEXT(__read_chk)(descriptor, buffer, size, room);
}
// NOLINTEND(bugprone-reserved-identifier)

WRAPPER(FILE*, fopen, const char* path, const char* mode) {
    return guarded(AT_FDCWD, path, [&](const char* target) { return NEXT(fopen)(target, mode); });
}
WRAPPER(FILE*, fopen64, const char* path, const char* mode) {
    return guarded(AT_FDCWD, path, [&](const char* target) { return NEXT(fopen64)(target, mode); });
}

/// A function that only needs its `path` replaced by `target`.
#define REDIRECT(Result, name, arguments, ...)                                             \
    WRAPPER(Result, name, __VA_ARGS__) {                                                   \
        return redirected(path, [&](const char* target) { return NEXT(name) arguments; }); \
    }
REDIRECT(DIR*, opendir, (target), const char* path)
REDIRECT(int, scandir, (target, list, filter, order), const char* path, void* list, void* filter, void* order)
REDIRECT(int, scandir64, (target, list, filter, order), const char* path, void* list, void* filter, void* order)
REDIRECT(int, chdir, (target), const char* path)
REDIRECT(int, access, (target, mode), const char* path, int mode)
REDIRECT(int, faccessat, (at, target, mode, flags), int at, const char* path, int mode, int flags)
REDIRECT(int, stat, (target, status), const char* path, void* status)
REDIRECT(int, stat64, (target, status), const char* path, void* status)
REDIRECT(int, lstat, (target, status), const char* path, void* status)
REDIRECT(int, lstat64, (target, status), const char* path, void* status)
REDIRECT(int, fstatat, (at, target, status, flags), int at, const char* path, void* status, int flags)
REDIRECT(int, fstatat64, (at, target, status, flags), int at, const char* path, void* status, int flags)
REDIRECT(int, statx, (at, target, flags, mask, status), int at, const char* path, int flags, unsigned mask,
         void* status)

WRAPPER(ssize_t, read, int descriptor, void* buffer, std::size_t size) {
    return is_device(descriptor) ? read_device(descriptor, buffer, size) : NEXT(read)(descriptor, buffer, size);
}

WRAPPER(ssize_t, write, int descriptor, const void* buffer, std::size_t size) {
    return is_device(descriptor) ? write_device(descriptor, buffer, size) : NEXT(write)(descriptor, buffer, size);
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the C library dictates it.
WRAPPER(int, ioctl, int descriptor, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void* structure = va_arg(rest, void*);
    va_end(rest);
    return _IOC_TYPE(request) == RDMA_IOCTL_MAGIC && is_device(descriptor)
               ? control_device(descriptor, request, structure)
               : NEXT(ioctl)(descriptor, request, structure);
}

WRAPPER(int, close, int descriptor) {
    forget_device(descriptor);
    return NEXT(close)(descriptor);
}

}  // namespace weft::sim::preload
