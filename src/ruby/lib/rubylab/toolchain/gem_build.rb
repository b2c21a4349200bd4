# frozen_string_literal: true

require_relative "cache"

module Rubylab
  module Toolchain
    # One gem, built for one Ruby with its own options, in a folder that holds no other version.
    class GemBuild
      # @rbs @spec: Gem::Specification
      # @rbs @full_name: String

      attr_reader :home #: String

      #: (Ruby, String, String, Array[String], Support::Progress) -> GemBuild
      def self.release(ruby, name, version, options, progress)
        home = Cache.fetch("gems", "#{name}-#{version}", [name, version, *ruby.identity, *options]) do |folder|
          progress.say("Installing #{name} #{version}")
          install(ruby, folder, "#{name} #{version}", [name, "--remote", "--version", "= #{version}"], options)
        end
        new(home, version)
      end

      #: (Ruby, Checkout, Array[String], Support::Progress) -> GemBuild
      def self.checkout(ruby, checkout, options, progress)
        home = Cache.fetch("gems", "checkout", [checkout.digest, *ruby.identity, *options]) do |folder|
          progress.say("Building #{checkout}")
          checkout.package(ruby) { |file| install(ruby, folder, checkout.to_s, [file, "--local"], options) }
        end
        new(home, checkout.digest[0, 12].to_s, checkout.revision)
      end

      # Dependencies go in a folder apart and without the build options, and only those that this Ruby lacks.
      #: (Ruby, String, String, Array[String], Array[String]) -> void
      def self.install(ruby, folder, label, what, options)
        common = ["install", "--no-document", "--no-user-install", "--install-dir"]
        ruby.gem("#{label} will not install",
                 [*common, folder, "--ignore-dependencies", *what, "--", *options])
        new(folder, "").dependencies.each do |name, requirements|
          next if ruby.gem_installed?(name, requirements)

          ruby.gem("#{name}, which #{label} needs, will not install",
                   [*common, File.join(folder, "dependencies"), name, "--version", requirements.join(", ")])
        end
      end
      private_class_method :install

      # The version, or for a checkout the digest of its content.
      attr_reader :content #: String
      # For a checkout, what a reader needs to find the same code.
      attr_reader :revision #: Revision?

      #: (String, String, ?Revision?) -> void
      def initialize(home, content, revision = nil)
        @revision = revision
        @home = File.realpath(home)
        @content = content
        file = Dir.glob("specifications/*.gemspec", base: @home).fetch(0)
        @spec = Gem::Specification.load(File.join(@home, file))
        @full_name = File.basename(file, ".gemspec")
      end

      #: () -> String
      def name = @spec.name

      #: () -> String
      def version = @spec.version.to_s

      # Such as "json 2.7.2".
      #: () -> String
      def to_s = "#{name} #{version}"

      #: () -> String
      def folder = File.join(home, "gems", @full_name)

      #: () -> Array[[String, Array[String]]]
      def dependencies = @spec.runtime_dependencies.map { |gem| [gem.name, gem.requirement.as_list] }

      #: () -> Array[String]
      def gem_path = [home, File.join(home, "dependencies")].select { |path| File.directory?(path) }

      #: () -> Array[String]
      def load_path
        compiled = Dir.glob("extensions/*/*/*", base: home).map { |path| File.join(home, path) }
        @spec.raw_require_paths.map { |path| File.join(folder, path) } + compiled
      end

      # What `require` can find here, such as json/ext/generator.so.
      #: () -> Array[String]
      def features = load_path.flat_map { |path| Dir.glob("**/*.{rb,so,bundle}", base: path) }
    end
  end
end
