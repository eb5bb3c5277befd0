#include "daemon/background_store.hpp"

#include <boost/asio/post.hpp>

namespace weft {

void BackgroundStore::finish() {
    writer_.join();
    write_unsaved();
}

void BackgroundStore::update(const std::string& name, const Edit& edit) {
    ++queued_;
    boost::asio::post(writer_, [this, name, edit] {
        unsaved_[name] = edit;
        write_unsaved();
        --queued_;
    });
}

std::string BackgroundStore::last_error() const {
    const std::scoped_lock lock(error_mutex_);
    return last_error_;
}

void BackgroundStore::write_unsaved() {
    std::string cause;
    std::erase_if(unsaved_, [&](const auto& file) {
        try {
            files_.update(file.first, file.second);
            return true;
        } catch (const Error& error) {
            if (cause.empty()) cause = error.what();
            return false;
        }
    });
    const std::scoped_lock lock(error_mutex_);
    if (std::exchange(last_error_, cause) != cause && !cause.empty())
        log_.emit(event::kStorageProblem, "cannot store the state: {}; running ports keep their LIDs all the same",
                  cause);
}

}  // namespace weft
