# frozen_string_literal: true

module Rubylab
  module Worker
    # Takes a fresh process's memory to where a long run would have it, in milliseconds and not seconds.
    module Heap
      # CRuby collects after 32 MB of malloc at most and frees lazily, so such code cycles through about twice that.
      CYCLE_BYTES = 64 << 20
      # Code that has allocated this much since the last collection is on its way to setting one off.
      MALLOC_HEAVY_BYTES = 3 << 20
      CHUNK_BYTES = 256 << 10

      # With `prefault`, the pages that the code's garbage would grow into are touched now, and left with malloc.
      #: (bool) -> void
      def self.prepare(prefault)
        return unless RUBY_ENGINE == "ruby"

        Array.new(CYCLE_BYTES / CHUNK_BYTES) { "x" * CHUNK_BYTES }.each(&:clear) if prefault
        # An object is old after three collections. Until the boot's objects are, each collection marks them all.
        3.times { |count| GC.start(full_mark: count.zero?) }
      end

      # Whether malloc, and not a lack of slots, is what sets off the collector, or is well on the way to it.
      #: () -> bool
      def self.driven_by_malloc?
        return false unless RUBY_ENGINE == "ruby"

        GC.stat(:malloc_increase_bytes) > MALLOC_HEAVY_BYTES || GC.latest_gc_info(:gc_by) == :malloc
      end

      # While Ruby is still adding pages of slots, it collects more often than it will.
      #: () -> Integer
      def self.pages
        RUBY_ENGINE == "ruby" ? GC.stat(:heap_allocated_pages) : 0
      end

      #: (?Integer | String) -> Integer
      def self.page_faults(pid = "self")
        return 0 unless RUBY_ENGINE == "ruby" && File.exist?("/proc/#{pid}/stat")

        File.read("/proc/#{pid}/stat").rpartition(") ").last.split[7].to_i
      end
    end
  end
end
