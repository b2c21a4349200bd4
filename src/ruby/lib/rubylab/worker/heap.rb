# frozen_string_literal: true

module Rubylab
  module Worker
    # Takes a fresh process's memory to where a long run would have it, in milliseconds and not seconds.
    module Heap
      # CRuby collects after 32 MB of malloc at most and frees lazily, so such code cycles through about twice that.
      CYCLE_BYTES = 64 << 20
      CHUNK_BYTES = 256 << 10

      # With `prefault`, the pages that the code's garbage would grow into are touched now, and left with malloc.
      #: (bool) -> void
      def self.prepare(prefault)
        return unless RUBY_ENGINE == "ruby"

        Array.new(CYCLE_BYTES / CHUNK_BYTES) { "x" * CHUNK_BYTES }.each(&:clear) if prefault
        # An object is old after three collections. Until the boot's objects are, each collection marks them all.
        3.times { |count| GC.start(full_mark: count.zero?) }
      end

      # Whether the last collection was set off by malloc, and not by a lack of slots.
      #: () -> bool
      def self.driven_by_malloc?
        RUBY_ENGINE == "ruby" && GC.latest_gc_info(:gc_by) == :malloc
      end

      #: () -> Integer
      def self.page_faults
        return 0 unless RUBY_ENGINE == "ruby" && File.exist?("/proc/self/stat")

        File.read("/proc/self/stat").rpartition(") ").last.split[7].to_i
      end
    end
  end
end
