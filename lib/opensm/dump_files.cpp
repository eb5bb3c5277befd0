#include "opensm/dump_files.hpp"

#include <boost/asio/post.hpp>
#include <sys/resource.h>

#include <filesystem>

#include "base/replace_file.hpp"
#include "opensm/dumps.hpp"
#include "opensm/sa_dump.hpp"
#include "state/codec.hpp"

namespace weft {

void DumpFiles::offer(Records records) {
    const std::scoped_lock lock(mutex_);
    const bool is_write_pending = latest_.has_value();
    latest_ = std::move(records);
    if (!is_write_pending) boost::asio::post(writer_, [this] { write_latest(); });
}

void DumpFiles::finish() {
    {
        const std::scoped_lock lock(mutex_);
        is_finishing_ = true;
    }
    finishing_.notify_all();
    writer_.join();
}

void DumpFiles::write_latest() {
    constexpr int kLowestPriority = 19;
    setpriority(PRIO_PROCESS, gettid(), kLowestPriority);
    std::unique_lock lock(mutex_);
    finishing_.wait_until(lock, rests_until_, [this] { return is_finishing_; });
    const auto started = std::chrono::steady_clock::now();
    const Records records = std::move(*latest_);
    latest_.reset();
    lock.unlock();
    const std::string& chosen = records.settings->dump_files_dir;
    const std::string& directory = chosen.empty() ? default_directory_ : chosen;
    for (const dump::File& file : dump::files_due(records, written_)) {
        try {
            const auto write = [&](std::FILE* out) { file.write(out, records); };
            replace_file(directory + "/" + file.name, write, {.mode = file.is_private ? 0600U : 0644U});
        } catch (const FileError& error) {
            const std::string text =
                fmt::format("cannot write dump files in {}: {}; set dump_files_dir", directory, error.code.message());
            if (text != last_error_) log_.emit(event::kStorageProblem, "{}", text);
            last_error_ = text;
        }
    }
    written_ = records;
    // While a large fabric boots, the files would otherwise keep a core busy.
    const auto now = std::chrono::steady_clock::now();
    rests_until_ = now + std::min<std::chrono::nanoseconds>(3 * (now - started), std::chrono::seconds(2));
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
        std::filesystem::last_write_time(state_directory + "/" + Codec<StoredRegistrations>::file_name(port), absent);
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
