#include "logging/journal.hpp"

// Otherwise every entry would name this file as its source.
#define SD_JOURNAL_SUPPRESS_LOCATION
#include <sys/stat.h>
#include <syslog.h>
#include <systemd/sd-journal.h>

#include "base/text.hpp"

namespace weft {
namespace {

int syslog_priority(Level level) {
    switch (level) {
        case Level::error: return LOG_ERR;
        case Level::warning: return LOG_WARNING;
        case Level::milestone:
        case Level::info: return LOG_INFO;
        default: return LOG_DEBUG;
    }
}

/// The journal drops a field whose name has anything else than these.
std::string journal_name(std::string name) {
    for (char& letter : name) {
        const auto byte = static_cast<unsigned char>(letter);
        letter = std::isalnum(byte) ? static_cast<char>(std::toupper(byte)) : '_';
    }
    return "WEFT_" + name;
}

}  // namespace

bool is_journal(int descriptor) {
    const char* stream = std::getenv("JOURNAL_STREAM");
    struct stat file {};
    return stream && fstat(descriptor, &file) == 0 && stream == fmt::format("{}:{}", file.st_dev, file.st_ino);
}

std::vector<std::string> journal_fields(const Event& event) {
    const EventKind& kind = event.kind;
    std::vector<std::string> fields{fmt::format("PRIORITY={}", syslog_priority(kind.level)),
                                    fmt::format("WEFT_KIND={}", kind.name)};
    for (const unsigned end : {0, 1}) {
        if (kind.guids.at(end) == 0) continue;
        const std::string guid = guid_text(kind.guids.at(end));
        fields.push_back("WEFT_GUID=" + guid);
        if (kind.ports.at(end) != 0) fields.push_back(fmt::format("WEFT_PORT={}:{}", guid, kind.ports.at(end)));
    }
    for (const auto& [name, value] : event.fields) fields.push_back(journal_name(name) + "=" + printable(value));
    return fields;
}

bool send_to_journal(std::vector<std::string> fields, std::string_view tag, std::string_view message) {
    fields.push_back(fmt::format("MESSAGE={}", message));
    fields.push_back(fmt::format("SYSLOG_IDENTIFIER={}", tag));
    fields.push_back(fmt::format("SYSLOG_FACILITY={}", LOG_FAC(LOG_USER)));
    std::vector<iovec> pieces;
    pieces.reserve(fields.size());
    for (std::string& field : fields) pieces.push_back({field.data(), field.size()});
    return sd_journal_sendv(pieces.data(), static_cast<int>(pieces.size())) >= 0;
}

}  // namespace weft
