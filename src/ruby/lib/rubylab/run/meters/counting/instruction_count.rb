# frozen_string_literal: true

require_relative "../../../text"

module Rubylab
  module Run
    module Meters
      # The instructions of one call, from callgrind's output. Each mark ends a part of that file, so every second part
      # is a stretch between two marks.
      class InstructionCount
        # @rbs @stretches: Array[String]
        # @rbs @calls: Integer

        #: (String, Integer) -> void
        def initialize(path, calls)
          parts = File.file?(path) ? Text.utf8(File.binread(path)).split(/^part: \d+\n/).drop(1) : [] #: Array[String]
          @stretches = parts.each_slice(2).filter_map { |_, stretch| stretch }
          @calls = calls
        end

        #: () -> Integer
        def stretches = @stretches.size

        #: () -> Float
        def total = (counted.sum { |part| total_of(part) } - (total_of(empty) * counted.size)).fdiv(@calls)

        # By function, file and line. Only code that was built with -g has the last two.
        #: () -> Hash[[String, String, Integer], Float]
        def lines
          sums = Hash.new(0) #: Hash[[String, String, Integer], Integer]
          counted.each { |part| each_cost(part) { |place, cost| sums[place] += cost } }
          each_cost(empty) { |place, cost| sums[place] -= cost * counted.size }
          sums.select { |_, cost| cost.positive? }.transform_values { |cost| cost.fdiv(@calls) }
        end

        #: () -> Hash[String, Float]
        def functions = lines.group_by { |(function, _, _), _| function }.transform_values { _1.sum(0.0, &:last) }

        private

        # What the marks cost. The very first stretch also has the linker's search for their function.
        #: () -> String
        def empty = @stretches.fetch(1)

        #: () -> Array[String]
        def counted = @stretches.drop(2)

        #: (String) -> Integer
        def total_of(part) = part[/^totals: (\d+)/, 1].to_i

        # A line of two numbers is a source line and its cost. After "calls=" that is the callee's, and is left out.
        #: (String) { ([String, String, Integer], Integer) -> void } -> void
        def each_cost(part)
          function = file = previous = ""
          part.each_line(chomp: true) do |text|
            function = Text.c_function(text.delete_prefix("fn=")) if text.start_with?("fn=")
            function = "(code without a name, such as a JIT's)" if text.start_with?("fn=0x")
            file = text[3..].to_s if text.start_with?("fl=", "fi=", "fe=")
            if text.match?(/\A\d+ \d+\z/) && !previous.start_with?("calls=")
              yield [function, file, text.to_i], text.split.fetch(1).to_i
            end
            previous = text
          end
        end
      end
    end
  end
end
