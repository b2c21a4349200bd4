# frozen_string_literal: true

require "rbconfig"
require_relative "../support/paths"
require_relative "origin"
require_relative "script"

module Rubylab
  module Capture
    # What a worker must require. Ruby keeps no record of a `require` that found its library loaded already, as json is
    # in a notebook, so these are read from the user's own text. The names that the code uses fill in the rest.
    class Libraries
      # @rbs @origin: Origin
      # @rbs @texts: Hash[String, String]
      # @rbs @modules: Array[Module]

      REQUIRE = /^[^#\n]*?\brequire(_relative)?[ (]+(["'])([^"'#\n]+)\2/ #: Regexp
      # The gems that Bundler chose are carried as a load path.
      NOT_REQUIRED = %r{\A(rubylab|bundler(/.*)?)\z} #: Regexp
      # A statement such as `Oj.default_options = ...` or `GC.disable`.
      SETTING = /^[ \t]*(([A-Z][\w:]*)[\w.]*(?:\.\w+|\[.*\])[ \t]*(?:\|\|)?=(?![=~>]).*|
                 ([A-Z][\w:]*)\.(?:configure|config|setup|disable|enable|mimic_\w+|optimize_\w+)\b.*)/x #: Regexp
      FELT_EVERYWHERE = %w[GC Encoding Regexp].freeze #: Array[String]
      # Those that libraries add methods to.
      CORE = [Object, Array, Hash, String, Symbol, Integer, Float, Range, Time, Regexp, NilClass, Class].freeze #: Array[Module]

      #: (Origin) -> void
      def initialize(origin)
        @origin = origin
        @modules = []
        @texts = origin.history.to_h { |text| [text.scrub, Dir.pwd] }
      end

      # The user's own script, which lies at `path` if it is a file.
      #: (String, String) -> void
      def read(text, path)
        @texts[text] = File.file?(path) ? File.dirname(File.realpath(path)) : Dir.pwd
      end

      # A library's module that the code needs.
      #: (Module) -> void
      def use(mod)
        @modules |= [mod]
      end

      # A constant that the code names, which may be a library's.
      #: (Symbol) -> void
      def use_constant(name)
        scopes = [Object, *@modules].select { |mod| mod.const_defined?(name, false) && !mod.autoload?(name) }
        found = scopes.map { |mod| Script.quietly { mod.const_get(name, false) } }.grep(Module)
        found.each { |mod| use(mod) unless @origin.own_module?(mod) }
      end

      # Those that the user wrote, and that have run.
      #: () -> Array[String]
      def required
        features = @texts.flat_map do |text, folder|
          calls = text.scan(REQUIRE) #: Array[[String?, String, String]]
          calls.map { |relative, _, name| relative || name.start_with?(".") ? path_of(name, relative, folder) : name }
        end
        features.uniq.grep_v(NOT_REQUIRED).select { |feature| loaded?(feature) }
      end

      # Those that define a module or a method which the code names. Another version of a gem may lack such a file.
      #: (Enumerable[Symbol]) -> Array[String]
      def implied(words)
        owners = CORE + @modules + @modules.map(&:singleton_class)
        methods = owners.product(words.to_a).filter_map do |owner, word|
          owner.instance_method(word) if owner.method_defined?(word) || owner.private_method_defined?(word)
        end
        files = @modules.map { |mod| file_of(mod) } + methods.map { _1.source_location&.first || file_of(_1.owner) }
        files.uniq.compact.flat_map { |file| features_for(file) }.uniq.grep_v(NOT_REQUIRED)
      end

      # Statements that changed a library's state. We can see them, but cannot tell what they did.
      #: (Set[Symbol]) -> Array[String]
      def settings(words)
        statements = @texts.keys.join("\n").scan(SETTING) #: Array[[String, String?, String?]]
        statements.filter_map { |statement, set, called| statement.strip if matters?(set || called.to_s, words) }.uniq
      end

      # The folders that the user put on the load path.
      #: () -> Array[String]
      def own_load_path
        known = [Support::Paths::LIB, *gems.flat_map { |gem| gem[:load_path] }]
        ruby = RbConfig::CONFIG.values_at("rubylibprefix", "rubyarchdir", "sitedir", "sitearchdir", "vendordir",
                                          "vendorarchdir").compact
        (load_path - known).reject { |folder| ruby.any? { |top| folder.start_with?(top) } }
      end

      # The versions that are loaded here, whether Bundler or RubyGems chose them.
      #: () -> Array[Worker::loaded_gem]
      def gems
        specs = Gem.loaded_specs.except("bundler", "rubylab").values #: Array[untyped]
        specs.map do |spec|
          { name: spec.name, version: spec.version.to_s, load_path: spec.default_gem? ? [] : spec.full_require_paths }
        end
      end

      private

      #: () -> Array[String]
      def load_path = $LOAD_PATH.map { |folder| File.expand_path(folder) }

      #: (String, String?, String) -> String
      def path_of(name, relative, folder) = File.expand_path(name, relative ? folder : Dir.pwd)

      #: (String) -> bool
      def loaded?(feature)
        path = $LOAD_PATH.resolve_feature_path(feature)&.last
        !path.nil? && File.file?(path) && (@origin.feature?(path) || @origin.feature?(File.realpath(path)))
      end

      #: (Module) -> String?
      def file_of(mod) = Origin.name_of(mod)&.then { |name| Object.const_source_location(name)&.first }

      # A file seldom loads by itself, so its library's top file comes first: "json" for json/common.rb.
      #: (String) -> Array[String]
      def features_for(file)
        return [] if !@origin.feature?(file) || file.start_with?(Support::Paths::LIB) || !File.file?(file)

        folder = load_path.select { |top| file.start_with?("#{top}/") }.max_by(&:size)
        return [file] unless folder

        parts = file.delete_prefix("#{folder}/").sub(/\.\w+\z/, "").split("/")
        names = (1..parts.size).map { |count| parts.first(count).join("/") }
        [names.find { |name| loaded?(name) }, names.last].compact
      end

      # A library's setting can reach the code through another library. One of a core class must be named.
      #: (String, Set[Symbol]) -> bool
      def matters?(name, words)
        return false if name.match?(Origin::TOOLS) || name == "ENV" || !Object.const_defined?(name)

        location = Object.const_source_location(name)
        return false if @origin.own?(location)

        @origin.feature?(location&.first) || FELT_EVERYWHERE.include?(name) || words.include?(name.to_sym)
      rescue NameError, TypeError
        false
      end
    end
  end
end
