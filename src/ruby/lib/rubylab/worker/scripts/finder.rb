# frozen_string_literal: true

require_relative "block"
require_relative "forks"

module Rubylab
  module Worker
    module Scripts
      # Follows a script as far as one report, and hands that over while the script is still there.
      class Finder
        # @rbs @place: script_place
        # @rbs @on_found: ^(Entry) -> void
        # @rbs @forks: Forks
        # @rbs @pid: Integer
        # @rbs @block: Block?
        # @rbs @found: bool

        VERSION = /\d[\w.]*/.freeze #: Regexp

        #: (script_place) { (Entry) -> void } -> void
        def initialize(place, &on_found)
          @place = place
          @on_found = on_found
          @pid = Process.pid
          @block = nil
          @found = false
          @forks = Forks.new(place[:forks])
          @forks.install unless place[:forks].empty?
        end

        #: (Block) -> void
        def enter(block)
          number, = @forks.next_block
          @block = block if number == @place[:block] && @forks.path == @place[:forks] && Process.pid == @pid
        end

        #: (Block, Integer) ?{ (^() -> untyped) -> untyped } -> untyped
        def meet(block, index)
          entry = block.entries.fetch(index)
          if !@found && block.equal?(@block) && index == index_in(block)
            @found = true
            @on_found.call(entry)
          end
          # Once it has been found, any report is one inside it.
          yield entry.one_call if block_given? && (@place[:after] || @found)
        end

        #: () { () -> void } -> void
        def rehearse
          yield if @place[:after] || @found
        end

        #: (Block) -> void
        def leave(block)
          raise "the script has no report #{label.inspect} under this variant" if block.equal?(@block)
        end

        #: (Array[Block]) -> void
        def join(_blocks); end

        private

        #: () -> String
        def label
          @place[:labels].fetch(@place[:report])
        end

        # By its label, since a variant may have more reports or fewer.
        #: (Block) -> Integer?
        def index_in(block)
          labels = block.labels
          earlier = @place[:labels].first(@place[:report]).count(label)
          index = labels.each_index.select { |at| labels[at].b == label.b }[earlier]
          index || (@place[:report] if renamed?(block))
        end

        # A label that holds a version differs under each variant, and then only the place can tell.
        #: (Block) -> bool
        def renamed?(block)
          return block.entries.size == @place[:labels].size if block.whole?

          own = block.labels[@place[:report]]&.b
          return false if own.nil? || @place[:labels].map(&:b).include?(own)

          own.gsub(VERSION, "") == label.b.gsub(VERSION, "")
        end
      end
    end
  end
end
