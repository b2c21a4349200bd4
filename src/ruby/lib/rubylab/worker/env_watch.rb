# frozen_string_literal: true

module Rubylab
  module Worker
    # Notes which of the variables that the runner withheld are asked for. Only a pilot loads it.
    module EnvWatch
      READERS = %i[[] fetch key? has_key? include? member? assoc values_at slice].freeze #: Array[Symbol]
      # RubyGems and Bundler read many, for ends of their own.
      TOOL = %r{/(rubygems|bundler)(/|\.rb:)}.freeze #: Regexp
      READ = [] #: Array[String] # rubocop:disable Style/MutableConstant

      #: (Array[String]) -> void
      def self.start(withheld)
        watch = Module.new #: untyped
        READERS.select { |name| ENV.respond_to?(name) }.each do |name|
          watch.send(:define_method, name) do |*arguments, &block|
            asked = (name == :fetch ? arguments.first(1) : arguments) & withheld
            READ.concat(asked - READ) if !asked.empty? && caller(1, 1).to_a.join !~ TOOL
            super(*arguments, &block) # steep:ignore
          end
        end
        ENV.singleton_class.prepend(watch)
      end
    end
  end
end
