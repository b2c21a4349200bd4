# frozen_string_literal: true

require "pathname"
require "shellwords"
require_relative "../errors"
require_relative "../secrets"
require_relative "checkout_request"
require_relative "options"
require_relative "source"

module Rubylab
  module Definition
    # One way to run, as the user asked for it. Toolchain::Launch turns it into a command line.
    class Variant
      # @rbs @options: options
      # @rbs @recorded: Array[json_object]

      PATH = [String, Pathname].freeze #: Array[Options::pattern]
      TYPES = { ruby: PATH, flags: [Array, String], env: [Hash], gems: [Hash], build: [Array, String], path: PATH,
                git: PATH, app: PATH, ref: [String], bundle: PATH, allocator: [String, Symbol],
                setup: [String], common: [Array, *PATH], share: [Array, Symbol, *PATH],
                expect_status: [Array, Integer] }.freeze #: Options::patterns
      STORES = %w[postgres mysql sqlite redis memcached mongodb].freeze #: Array[String]

      attr_reader :name #: String
      attr_reader :setup #: Source?

      # `recorded` are this variant's `checkouts` in a result that is being repeated.
      #: (Object, options, ?recorded: Array[json_object]) -> void
      def initialize(name, options, recorded: [])
        @recorded = recorded
        @name = Options.label("variant", name)
        checked = Options.check(to_s, options, TYPES)
        @options = checked.to_h { |key, value| [key, normalize(key, value)] }
        @setup = @options[:setup] && Source.new(@options[:setup], "setup of #{self}")
        Secrets.learn(env)
        validate
      end

      #: () -> String?
      def ruby = @options[:ruby]

      #: () -> Array[String]
      def flags = @options[:flags].to_a

      #: () -> env
      def env = @options[:env].to_h

      # Exact versions by name.
      #: () -> Hash[String, String]
      def gems = @options[:gems].to_h

      #: () -> Array[String]
      def build = @options[:build].to_a

      #: () -> String?
      def path = @options[:path]

      #: () -> String?
      def git = @options[:git]

      #: () -> String?
      def ref = @options[:ref]

      #: () -> String?
      def app = @options[:app]

      #: () -> CheckoutRequest?
      def gem_checkout = git ? request(:git, ref || "HEAD") : request(:path, nil)

      # Beside `git:`, the `ref:` is the gem's.
      #: () -> CheckoutRequest?
      def app_checkout = request(:app, git ? nil : ref)

      #: () -> String?
      def bundle = @options[:bundle]

      #: () -> String?
      def allocator = @options[:allocator]

      # Files that are the benchmark's, or after a ! the project's.
      #: () -> Array[String]
      def common = @options[:common].to_a

      # What it may write although all variants, and the user, have the same one.
      #: () -> Array[String]
      def shared_stores = @options[:share].to_a & STORES

      #: () -> Array[String]
      def shared_paths = @options[:share].to_a - STORES

      # Statuses other than success with which a Rack application is meant to answer.
      #: () -> Array[Integer]
      def expected_statuses = @options[:expect_status].to_a

      # Whether it is one version of the user's project. `--against` marks releases as such with an empty `share:`.
      #: () -> bool
      def side? = %i[path git app share].any? { |option| given?(option) }

      # An option as it was given, such as `variant[:ruby]`, for building one study from another.
      #: (Symbol) -> Object?
      def [](option) = @options[option]

      #: (Symbol) -> bool
      def given?(option) = @options.key?(option)

      # The same variant, with more variables.
      #: (env) -> Variant
      def with_env(more)
        more.empty? ? self : Variant.new(name, @options.merge(env: env.merge(more)), recorded: @recorded)
      end

      # Its options, which can be given to another variant.
      #: () -> options
      def options = @options.dup

      #: (Object) -> bool
      def ==(other) = other.is_a?(Variant) && other.to_h == to_h
      alias eql? ==

      #: () -> Integer
      def hash = name.hash

      #: () -> json_object
      def to_h = { name: name, **@options }

      #: () -> String
      def to_s = "variant #{name.inspect}"

      private

      #: (Symbol, String?) -> CheckoutRequest?
      def request(option, ref)
        recorded = @recorded.find { |checkout| checkout[:option] == option.to_s }
        CheckoutRequest.new(option:, origin: @options[option], ref:, recorded:) if given?(option)
      end

      #: (Symbol, untyped) -> Object
      def normalize(key, value)
        case key
        when :flags, :build then value.is_a?(String) ? Shellwords.split(value) : value.map(&:to_s)
        when :env then value.to_h { |variable, text| [variable.to_s, text&.to_s] }
        when :common, :share then [value].flatten.map(&:to_s)
        when :expect_status then [value].flatten.map { |status| Integer(status.to_s, exception: false) }
        when :gems then value.transform_keys(&:to_s)
        else value.to_s
        end
      end

      #: () -> void
      def validate
        raise Error, "#{self}: give `path:` or `git:`, not both" if path && git
        raise Error, "#{self}: `ref:` needs `git:` or `app:`, the repository that holds it" if ref && !git && !app
        raise Error, "#{self}: `expect_status:` takes HTTP statuses, such as 404" unless expected_statuses.all?

        unknown = shared_paths.find { |name| !File.exist?(name) && !File.symlink?(name) }
        raise Error, "#{self}: `share:` takes #{STORES.join(", ")} or a path, and there is no #{unknown}" if unknown

        gems.each do |gem, version|
          next if gem.match?(/\A\w[\w.-]*\z/) && version.is_a?(String) && version.match?(/\A\d[\w.]*\z/)

          raise Error, "#{self}: `gems:` takes names with exact versions as text, such as " \
                       "{ \"json\" => \"2.10.2\" }, not #{gem.inspect} => #{version.inspect}"
        end
      end
    end
  end
end
