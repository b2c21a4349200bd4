# frozen_string_literal: true

require_relative "shell"

module Rubylab
  module Toolchain
    # Asks a Ruby which of the collector's variables it acts on. With -w, it prints each one as it reads it.
    class GcSettings
      # @rbs @ruby: Ruby

      VARIABLE = /\ARUBY_(GC_(?!LIBRARY\z)|HEAP_|FREE_MIN\z)/ #: Regexp
      ACCEPTED = /^(RUBY_\w+)=\S+ \(default value: [^)]*\)$/ #: Regexp
      IGNORED = /^(RUBY_\w+)=.* is ignored because (.*)\.$/ #: Regexp
      # Those of every Ruby since 2.3, without their RUBY_GC_.
      NAMES = %w[HEAP_INIT_SLOTS HEAP_0_INIT_SLOTS HEAP_1_INIT_SLOTS HEAP_2_INIT_SLOTS HEAP_3_INIT_SLOTS
                 HEAP_4_INIT_SLOTS HEAP_FREE_SLOTS HEAP_GROWTH_FACTOR HEAP_GROWTH_MAX_SLOTS HEAP_FREE_SLOTS_MIN_RATIO
                 HEAP_FREE_SLOTS_GOAL_RATIO HEAP_FREE_SLOTS_MAX_RATIO HEAP_OLDOBJECT_LIMIT_FACTOR
                 HEAP_REMEMBERED_WB_UNPROTECTED_OBJECTS_LIMIT_RATIO MALLOC_LIMIT MALLOC_LIMIT_MAX
                 MALLOC_LIMIT_GROWTH_FACTOR OLDMALLOC_LIMIT OLDMALLOC_LIMIT_MAX
                 OLDMALLOC_LIMIT_GROWTH_FACTOR].freeze #: Array[String]
      # It is out of range for all of them, so Ruby names each that it knows, and changes nothing.
      REFUSED_VALUE = "-1"

      #: (Ruby) -> void
      def initialize(ruby)
        @ruby = ruby
      end

      # Those of the variables that have no effect, each with Ruby's reason if it gives one.
      #: (env) -> Hash[String, String?]
      def ignored(env)
        given = env.compact.select { |name, value| name.match?(VARIABLE) && !value.to_s.empty? }
        return {} if given.empty?

        said = report(given)
        reasons = said.scan(IGNORED).to_h { |name, reason| [name.to_s, reason] }
        (given.keys - said.scan(ACCEPTED).flatten).to_h { |name| [name, reasons[name]] }
      end

      #: () -> Array[String]
      def known
        all = NAMES.map { |name| "RUBY_GC_#{name}" }
        all & report(all.to_h { |name| [name, REFUSED_VALUE] }).scan(/^RUBY_\w+(?==)/)
      end

      private

      #: (env) -> String
      def report(variables)
        return "" unless @ruby.cruby?

        command = ["sh", "-c", 'exec "$0" --disable-gems -w -e "" 2>&1', @ruby.executable]
        failure = "#{@ruby.name} does not start with its GC settings"
        Shell.run(failure, command, env: variables, inherited: { "PATH" => Shell.path })
      end
    end
  end
end
