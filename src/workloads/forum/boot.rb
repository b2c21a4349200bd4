# frozen_string_literal: true

# The forum boots without Bootsnap, unless FORUM_BOOTSNAP names a folder for its cache.
if (cache = ENV.fetch("FORUM_BOOTSNAP", nil))
  require "bootsnap"
  Bootsnap.setup(cache_dir: cache, development_mode: false)
end
