#pragma once

#include "base/scheduler.hpp"
#include "events/event.hpp"
#include "model/hardware_update.hpp"
#include "model/missing.hpp"

namespace weft {

/// Logs what has gone, returned or been replaced. Each link that goes down is in the log already, so a cable or host
/// is told only once it has stayed away for longer than a reseating or a reboot takes.
class HardwareLog {
public:
    HardwareLog(Scheduler& scheduler, EventSink& events) : scheduler_(scheduler), events_(events), timer_(scheduler) {}

    /// Starts from a record that an earlier run or another manager has logged.
    void resume(const std::vector<Missing>& missing);
    void note(const Hardware& hardware, const std::vector<Missing>& missing,
              const std::vector<Replacement>& replacements);
    void stop();

private:
    struct Absence {
        Missing missing;
        Time due{};
        bool is_told = false;
    };

    void tell_overdue();
    void tell_return(const Hardware& hardware, const Missing& missing);
    /// Logs the first few, and counts the rest.
    void write_batch(const char* rest);

    Scheduler& scheduler_;
    EventSink& events_;
    std::map<Place, Absence> absences_;
    EventList batch_;
    Timer timer_;
};

}  // namespace weft
