#include "opensm/dump_files.hpp"

#include <boost/asio/post.hpp>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cstring>
#include <filesystem>

#include "opensm/dumps.hpp"
#include "opensm/sa_dump.hpp"

namespace weft {
namespace {

/// A reader never sees half a file, and two instances that share the directory never mix theirs.
void replace_dump(const std::string& path, const dump::File& file, const Records& records) {
    std::string draft = path + ".XXXXXX";
    const int descriptor = mkstemp(draft.data());
    if (descriptor < 0) throw std::system_error(errno, std::generic_category());
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> out(fdopen(descriptor, "w"), std::fclose);
    try {
        file.write(out.get(), records);
        if (std::fflush(out.get()) != 0 || fchmod(descriptor, file.is_private ? 0600 : 0644) != 0 ||
            std::rename(draft.c_str(), path.c_str()) != 0)
            throw std::system_error(errno, std::generic_category());
    } catch (const std::system_error&) {
        unlink(draft.c_str());
        throw;
    }
}

}  // namespace

void DumpFiles::offer(Records records) {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(latest_, std::move(records))) boost::asio::post(writer_, [this] { write_latest(); });
}

void DumpFiles::write_latest() {
    constexpr int kLowestPriority = 19;
    setpriority(PRIO_PROCESS, gettid(), kLowestPriority);
    std::unique_lock lock(mutex_);
    const Records records = *std::exchange(latest_, {});
    lock.unlock();
    const std::string& chosen = records.settings->dump_files_dir;
    const std::string& directory = chosen.empty() ? default_directory_ : chosen;
    for (const dump::File& file : dump::files_due(records, std::exchange(written_, records))) {
        try {
            replace_dump(directory + "/" + file.name, file, records);
        } catch (const std::system_error& error) {
            const std::string text =
                fmt::format("cannot write dump files in {}: {}; set dump_files_dir", directory, error.code().message());
            if (std::exchange(last_error_, text) != text) log_.emit(event::kStorageProblem, "{}", text);
        }
    }
}

std::string usual_dump_directory() {
    const char* chosen = std::getenv("OSM_TMP_DIR");
    return chosen && *chosen ? chosen : "/var/log";
}

std::optional<Registrations> read_sa_db(const Settings& settings, const std::string& state_directory, Guid port,
                                        EventSink& log) {
    constexpr std::size_t kSaDumpLimit = 256 * kMebibyte;
    std::error_code absent;
    const auto own_time =
        std::filesystem::last_write_time(state_directory + "/" + RegistrationMemory::file_name(port), absent);
    // Where we wrote both, they are from the same moment.
    if (settings.sa_db_file.empty() ||
        (!absent && std::filesystem::last_write_time(settings.sa_db_file, absent) < own_time + 2s))
        return std::nullopt;
    try {
        Registrations registrations = dump::read_sa_dump(read_text_file(settings.sa_db_file, kSaDumpLimit));
        log.emit(event::kSa, "starting from the groups and services in {}", settings.sa_db_file);
        return registrations;
    } catch (const Error& error) {
        log.emit(event::kStorageProblem, "sa_db_file: {}; starting without it", error.what());
        return std::nullopt;
    }
}

}  // namespace weft
