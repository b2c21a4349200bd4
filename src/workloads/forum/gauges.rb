# frozen_string_literal: true

# What the forum says of itself, for the `gauges:` of a study.
module Gauges
  def self.reply(numbers) = [200, { "content-type" => "application/json" }, [JSON.generate(numbers)]]

  # Garbage that is not yet swept counts as live, so the share of unused slots is taken from what the last
  # collection marked. In the middle of an incremental marking that count has started again from zero.
  def self.heap
    stat = GC.stat
    slots = stat[:heap_available_slots]
    return { heap_slots: slots } if GC.latest_gc_info(:state) == :marking

    { heap_slots: slots, unused_slot_share: 1 - stat[:heap_marked_slots].fdiv(slots) }
  end

  # Bytes of Ruby source that have been loaded, by gem.
  def self.loaded
    $LOADED_FEATURES.select { |file| file.end_with?(".rb") && File.file?(file) }
                    .group_by { |file| "loaded #{file[%r{.*/gems/([^/]+?)-\d}, 1] || "Ruby's library and the forum"}" }
                    .transform_values { |files| files.sum { |file| File.size(file) } }
  end
end
