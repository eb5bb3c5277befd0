#include "daemon/background_store.hpp"

#include <boost/asio/post.hpp>

namespace weft {

void BackgroundStore::finish() {
    writer_.join();
    write_unsaved();
}

void BackgroundStore::update(const std::string& name, const Edit& edit) {
    boost::asio::post(writer_, [this, name, edit] {
        unsaved_[name] = edit;
        write_unsaved();
    });
}

void BackgroundStore::write_unsaved() {
    try {
        for (; !unsaved_.empty(); unsaved_.erase(unsaved_.begin()))
            files_.update(unsaved_.begin()->first, unsaved_.begin()->second);
        last_error_.clear();
    } catch (const Error& error) {
        if (std::exchange(last_error_, error.what()) != error.what())
            log_(Level::warning, "cannot store the state: {}; running ports keep their LIDs all the same",
                 error.what());
    }
}

}  // namespace weft
